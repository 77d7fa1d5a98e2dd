name: static-site
title: Static site
summary: Pages from a folder or an archive, served by nginx
description: >-
  Serves your files as they are. A new version replaces the old one in a single step. Hidden files
  are not served, except those in .well-known.
featured: 30
systems: [debian-12, debian-13]
resources: {cpu: 0.1, memory: 64MiB, disk: 1GiB}
replicas:
  default: 1
  help: One serves thousands of pages a second. Two or more, behind a balancer, outlast the loss of a machine.

variables:
  content:
    type: files
    ask: Where are the site's files?
    help: A folder, a ZIP or tar archive, or the text of one page.
  fallback:
    default: ""
    pattern: (/?[A-Za-z0-9_][A-Za-z0-9_./-]*)?
    form: the path of one of the site's files, such as index.html
    help: The page that answers for every path that is not a file, as a single-page application needs.
  cache_seconds:
    type: int
    default: 0
    min: 0
    help: How long browsers and caches may keep a file without asking again. Pages are always asked for.

provides:
  http:
    listen: 80
    scheme: http
    returns:
      host: "{{ .Self.Address }}"
      port: 80
      health_path: /.site-health

logs:
  files: [/var/log/nginx/error.log, /var/log/nginx/access.log]

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [nginx, unzip, logrotate]
      - remove: /etc/nginx/sites-enabled/default
    leave:
      - remove_packages: [nginx]
  - name: active
    serves: [http]
    enter:
      - {file: /var/www/static-site/content.zip, archive: "{{ .Var.content }}", mode: "0600"}
      - {run: shared/unpack.sh, env: {ARCHIVE: /var/www/static-site/content.zip, FOLDER: /var/www/static-site/next, SINGLE: index.html}}
      - {run: switch.sh, env: {FALLBACK: "{{ .Var.fallback }}"}}
      - {file: /etc/nginx/sites-enabled/application.conf, template: site.conf, reload: nginx}
      - service: nginx
    leave:
      - {service: nginx, state: stopped}
      - remove: /etc/nginx/sites-enabled/application.conf
      - run: remove.sh
    check:
      - http: /.site-health
