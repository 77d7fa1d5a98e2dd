name: nginx
title: nginx
summary: Web server that runs a PHP application through PHP-FPM
description: >-
  nginx, with PHP in processes of its own, so that files and slow visitors hold no PHP process. It runs
  on the machine of the application that it serves, and serves only that one.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 320MiB, disk: 512MiB}
listens: [80]

variables:
  workers:
    type: int
    default: 16
    min: 2
    max: 256
    help: How many requests PHP handles at once. Others wait their turn. Each takes some tens of megabytes.

provides:
  php-site:
    capacity: 1
    accepts:
      root:
        type: path
        help: The folder served at /. Its index.php answers for every path that is not a file.
      content:
        default: ""
        pattern: (/[A-Za-z0-9_./-]+)?
        help: A second folder to serve, if any.
      content_url:
        default: /content
        pattern: /[A-Za-z0-9_./-]+
        help: The path at which the second folder is served.
      uploads:
        default: ""
        pattern: (/[A-Za-z0-9_./-]+)?
        help: A folder of files sent by users, if any. Nothing in it is ever run.
      upload_limit:
        type: size
        default: 64MiB
        help: The size of the largest request.
    returns:
      unit: nginx.service
    bind:
      - {file: /etc/nginx/sites-enabled/application.conf, template: site.conf, reload: nginx}
    unbind:
      - {remove: /etc/nginx/sites-enabled/application.conf, reload: nginx}

logs:
  files: [/var/log/nginx/error.log, /var/log/nginx/access.log]

snippets:
  site:
    help: Directives for the site's "server" block, such as "location = /old { return 301 /new; }".
    file: /etc/nginx/site.d/snippet.conf
    check: nginx -t
    reload: nginx
  php:
    help: Settings for php.ini, such as "memory_limit = 256M".
    file: /etc/php/snippet.ini
    check_file: php -r 'exit((int) (parse_ini_file($argv[1]) === false));' "$1"
    reload: nginx

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [nginx, php-fpm, logrotate]
      - remove: /etc/nginx/sites-enabled/default
    leave:
      - remove_packages: [nginx, php-fpm]
  - name: examined
    enter:
      - {run: php-version.sh, outputs: [php]}
  - name: active
    serves: [php-site]
    enter:
      - run: shared/spare-apache.sh
      - {file: "/etc/systemd/system/php{{ .Out.php }}-fpm.service.d/with-nginx.conf", source: with-nginx.service}
      - {file: /etc/systemd/system/nginx.service.d/with-php.conf, template: with-php.service}
      - {file: "/etc/php/{{ .Out.php }}/fpm/pool.d/zz-application.conf", template: pool.conf, restart: "php{{ .Out.php }}-fpm"}
      - service: "php{{ .Out.php }}-fpm"
      - {run: shared/php-snippet.sh, env: {DO: link}}
      - service: nginx
    leave:
      - {service: nginx, state: stopped}
      - {run: shared/php-snippet.sh, env: {DO: unlink}}
      - {service: "php{{ .Out.php }}-fpm", state: stopped}
      - remove: /etc/php/{{ .Out.php }}/fpm/pool.d/zz-application.conf
      - remove: /etc/systemd/system/nginx.service.d/with-php.conf
      - remove: /etc/systemd/system/php{{ .Out.php }}-fpm.service.d/with-nginx.conf
    check:
      - service: nginx
      - service: "php{{ .Out.php }}-fpm"
