# A WordPress site that is ready to take over from an old one: it has a cache, sends mail through
# your SMTP server, and carries some configuration of your own.
#
#   SMTP_PASSWORD=... lipari up examples/moved-blog.yaml
#   lipari import moved wordpress database=dump.sql.gz content=wp-content/ --allow-data-loss
version: 1
name: moved
target: local
system: debian-13
services:
  varnish:
    snippets:
      vcl: |
        sub vcl_deliver { set resp.http.Referrer-Policy = "same-origin"; }
  wordpress:
    replicas: 2
    use: [mail]
    snippets:
      config: |
        <?php
        define('WP_POST_REVISIONS', 10);
  mail:
    set:
      host: smtp.example.org
      from: blog@example.org
      user: blog
      password: {env: SMTP_PASSWORD}
placement:
  apart: [[wordpress, mariadb], [wordpress, nfs-server]]
