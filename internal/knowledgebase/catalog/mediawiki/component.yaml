name: mediawiki
title: MediaWiki
summary: The wiki that runs Wikipedia
description: >-
  A wiki with a visual editor and uploads. Sign in as "Admin". Anyone may read it, but only those for
  whom you make an account may edit, unless you choose otherwise.
featured: 60
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 256MiB, disk: 2GiB}
data: [/var/lib/mediawiki-files]
replicas:
  default: 1
  help: >-
    One is enough for most wikis. Two or more share the visitors and keep the wiki up when a machine
    fails; they need a shared folder for uploads, and a balancer in front.

variables:
  title:
    ask: What is the wiki called?
    help: Shown at the top of every page. You can change it later.
    default: My wiki
    min: 1
    max: 200
  language:
    default: en
    pattern: '[a-z]{2,3}(-[a-z]+)*'
    form: a language code, such as en or pt-br
    help: The language of the wiki's pages and menus.
  access:
    choices: [members-edit, private, open]
    default: members-edit
    help: >-
      With "members-edit" anyone reads, and administrators make the accounts that edit. With "private"
      reading takes an account too. With "open" anyone edits and signs up, which draws spam.
  admin_user:
    choices: [Admin]
    default: Admin
    login: true
    help: The administrator, who makes other accounts at Special:CreateAccount.
  admin_password:
    type: secret
    generate: true
    login: true
    min: 10
    max: 1000
    help: The password of the user "Admin". A strong one is made up if you give none.
  secret_key:
    type: secret
    generate: true
    min: 32
    help: Protects the sessions of all replicas. Changing it signs everyone out.
  upload_limit:
    type: size
    default: 64MiB
    help: The size of the largest upload.
  extensions:
    type: list
    default: [CategoryTree, Cite, ParserFunctions, VisualEditor, WikiEditor]
    pattern: '[A-Za-z][A-Za-z0-9_]*'
    form: a list of names from /var/lib/mediawiki/extensions
    help: Which of the extensions that come with MediaWiki are in use.

provides:
  http:
    listen: 80
    scheme: http
    returns:
      host: "{{ .Self.Address }}"
      port: 80
      health_path: /health.php

requires:
  web:
    port: php-site
    local: true
    default: apache
    ask: Which web server runs MediaWiki?
    help: It runs on the same machine as MediaWiki, and answers the browsers.
    # The uploads are outside what it serves. MediaWiki hands them out, to those who may read.
    send: {root: /var/www/mediawiki, upload_limit: "{{ .Var.upload_limit }}"}
  database:
    port: mysql
    default: mariadb
    ask: Which database keeps the pages?
    help: Pages, their history, users and sessions live there. One server costs least; a cluster survives the loss of a machine.
    send: {name: "{{ .Self.Service }}", user: "{{ .Self.Service }}"}
  files:
    port: shared-directory
    when: replicated
    default: nfs-server
    ask: Where do the replicas share uploaded files?
    help: A picture uploaded through one replica must be seen by all the others.
    send: {name: "{{ .Self.Service }}", path: /var/lib/mediawiki-files/uploads, uid: 33, gid: 33}
  cache:
    port: memcached
    optional: true
    ask: Does the wiki use memcached?
    help: It spares the database on a busy wiki.
  mail:
    port: sendmail
    optional: true
    local: true
    ask: Does the wiki send mail?
    help: Without it there are no notices, and no forgotten password can be reset.

backup:
  files: {folder: /var/lib/mediawiki-files/uploads, user: www-data}

restore:
  before:
    - {service: mediawiki-jobrunner, state: stopped}
    - {service: "{{ .Use.web.unit }}", state: stopped}
  after:
    - {run: install.sh, if: .Self.First, env: {ADMIN_USER: "{{ .Var.admin_user }}", ADMIN_PASSWORD: "{{ .Var.admin_password }}", UPDATE: always}}
    - {service: mediawiki-jobrunner, if: .Self.First}
    - service: "{{ .Use.web.unit }}"

operations:
  update:
    summary: Bring the database up to date with MediaWiki and its extensions
    timeout: 6h
    actions: {run: install.sh, if: .Self.First, env: {ADMIN_USER: "{{ .Var.admin_user }}", ADMIN_PASSWORD: "{{ .Var.admin_password }}", UPDATE: always}}

logs:
  units: [mediawiki-jobrunner]
  files: [/var/log/mediawiki/*.log]

# One replica at a time, so that only one installs the wiki or updates its tables.
peers: {state: configured}
drain: {run: shared/finish-requests.sh}

states:
  - name: installed
    cacheable: true
    timeout: 20m
    enter:
      - packages: [mediawiki, php-cli, php-mysql, php-apcu, php-curl, php-gd, php-wikidiff2, logrotate]
      - run: prepare.sh
    leave:
      - remove_packages: [mediawiki]
      - run: remove.sh

  - name: configured
    needs: [database, cache, mail]
    timeout: 6h
    enter:
      - {file: /etc/mediawiki/design.php, template: design.php, mode: "0640", group: www-data}
      - {file: /etc/mediawiki/LocalSettings.php, source: LocalSettings.php}
      - {file: /usr/local/lib/lipari-mediawiki/install.php, source: install.php}
      - {file: /usr/local/lib/lipari-mediawiki/password.php, source: password.php}
      - run: install.sh
        env: {ADMIN_USER: "{{ .Var.admin_user }}", ADMIN_PASSWORD: "{{ .Var.admin_password }}", UPDATE: if-needed}
    leave:
      - remove: /etc/mediawiki/LocalSettings.php
      - remove: /etc/mediawiki/design.php

  - name: active
    needs: [web, database, files, cache, mail]
    serves: [http]
    enter:
      - {file: /var/www/mediawiki/health.php, source: health.php}
      - run: hide.sh
      - file: /etc/systemd/system/{{ .Use.web.unit }}.d/shared-uploads.conf
        template: shared/needs-uploads.service
        if: .Use.files
      - file: /etc/systemd/system/{{ .Use.files.unit }}.d/web-server.conf
        template: shared/starts-web.service
        if: .Use.files
      - {service: mediawiki-jobrunner, if: .Self.First}
      - {service: mediawiki-jobrunner, state: stopped, if: not .Self.First}
      # PHP sees modules that were installed after the web server started only once it reloads.
      - {service: "{{ .Use.web.unit }}", state: reloaded}
      - service: "{{ .Use.web.unit }}"
    leave:
      - {service: mediawiki-jobrunner, state: stopped}
      - remove: /etc/systemd/system/{{ .Use.web.unit }}.d/shared-uploads.conf
      - {remove: "/etc/systemd/system/{{ .Use.files.unit }}.d/web-server.conf", if: .Use.files}
      - remove: /var/www/mediawiki/health.php
    check:
      - {http: /health.php, contains: healthy}
      - http: /index.php?title=Special:UserLogin
