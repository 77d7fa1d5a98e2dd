# What docs/production.md lists, but for colleagues and survive, for a blog on AWS.
name: blog
target:
  aws: {region: eu-west-1, admin_from: [203.0.113.0/24]}
domain: blog.example.com
protect: true
repair: automatic

services:
  https:
    set: {acme: true, acme_accept_terms: true, acme_email: ops@example.com}
  varnish: {}
  wordpress:
    volume: 20GiB
    use: [mail]
  mariadb:
    volume: 20GiB
    resources: {memory: 1GiB}
  mail:
    set: {host: smtp.example.com, from: blog@example.com, user: blog, password: {env: SMTP_PASSWORD}}

backups: {to: s3://example-backups/blog, access_key: {env: BACKUP_KEY_ID}, secret_key: {env: BACKUP_KEY_SECRET}}
alerts: {webhook: {env: ALERT_WEBHOOK}}
