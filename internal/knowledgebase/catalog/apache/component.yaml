name: apache
title: Apache
summary: Web server that runs a PHP application
description: >-
  Apache with PHP built in. It runs on the machine of the application that it serves, and serves
  only that one.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 320MiB, disk: 512MiB}
logs: {files: [/var/log/apache2/error.log, /var/log/apache2/access.log]}
listens: [80]

variables:
  workers:
    type: int
    default: 16
    min: 2
    max: 256
    help: How many requests are handled at once. Others wait their turn. Each takes some tens of megabytes.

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
      unit: apache2.service
    bind:
      - {file: /etc/apache2/sites-enabled/application.conf, template: site.conf, reload: apache2}
    unbind:
      - {remove: /etc/apache2/sites-enabled/application.conf, reload: apache2}

snippets:
  site:
    help: Directives for the site's VirtualHost, such as "Redirect permanent /old /new".
    file: /etc/apache2/snippet.conf
    check_file: apache2ctl -t -c "<VirtualHost *:80>" -c "Include $1" -c "</VirtualHost>"
    reload: apache2
  php:
    help: Settings for php.ini, such as "memory_limit = 256M".
    file: /etc/php/snippet.ini
    check_file: php -r 'exit((int) (parse_ini_file($argv[1]) === false));' "$1"
    reload: apache2

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [apache2, libapache2-mod-php, logrotate]
    leave:
      - remove_packages: [apache2]
  - name: active
    serves: [php-site]
    enter:
      - {remove: /etc/apache2/sites-enabled/000-default.conf, reload: apache2}
      - {file: /etc/apache2/conf-enabled/tuning.conf, template: tuning.conf, restart: apache2}
      - {run: shared/php-snippet.sh, env: {DO: link}}
      - service: apache2
    leave:
      - {service: apache2, state: stopped}
      - remove: /etc/apache2/conf-enabled/tuning.conf
      - {run: shared/php-snippet.sh, env: {DO: unlink}}
    check:
      - service: apache2
      - tcp: 80
      - run: started.sh
