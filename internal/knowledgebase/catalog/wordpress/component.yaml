name: wordpress
title: WordPress
summary: Blog and content management
description: >-
  A blog or a whole site, edited in the browser. Sign in at /wp-admin/ as "admin". The title and the
  password are set when the site is installed and whenever the design changes them; in between,
  what you change inside WordPress stays.
featured: 100
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 192MiB, disk: 2GiB}
# Not wp-content itself, where a shared folder is mounted.
data: [/var/lib/wordpress]
replicas:
  default: 1
  help: >-
    One is enough for most sites. Two or more share the visitors and keep the site up when a machine
    fails; they need a shared folder for uploads, plugins and themes, and a cache in front to spread the requests.

variables:
  title:
    ask: What is the site called?
    help: Shown at the top of every page. You can change it later.
    default: My site
    max: 200
  admin_user:
    choices: [admin]
    default: admin
    login: true
    help: The administrator, who signs in at /wp-admin/. Add other users there.
  admin_password:
    type: secret
    generate: true
    login: true
    min: 8
    max: 1000
    help: The password of the user "admin". A strong one is made up if you give none.
  admin_email:
    type: email
    default: admin@example.invalid
    help: Where WordPress sends notices and password resets.
  secret_key:
    type: secret
    generate: true
    min: 16
    help: Signs the cookies of all replicas. Changing it signs everyone out.
  upload_limit:
    type: size
    default: 64MiB
    help: The size of the largest upload.
  internet_access:
    type: bool
    default: true
    help: Whether WordPress may contact other sites, to look for updates, plugins and embedded media.

provides:
  http:
    listen: 80
    scheme: http
    returns:
      host: "{{ .Self.Address }}"
      port: 80
      health_path: /lipari-health.php

requires:
  web:
    port: php-site
    local: true
    default: apache
    ask: Which web server runs WordPress?
    help: It runs on the same machine as WordPress, and answers the browsers.
    send:
      root: /usr/share/wordpress
      content: /var/lib/wordpress/wp-content
      content_url: /wp-content
      uploads: /var/lib/wordpress/wp-content/uploads
      upload_limit: "{{ .Var.upload_limit }}"
  database:
    port: mysql
    default: mariadb
    ask: Which database keeps the posts?
    help: Posts, comments, users and settings live there. One server costs least; a cluster survives the loss of a machine.
    send:
      name: "{{ .Self.Service }}"
      user: "{{ .Self.Service }}"
  files:
    port: shared-directory
    when: replicated
    default: nfs-server
    ask: Where do the replicas share uploaded files?
    help: A picture, a plugin or a theme that is added through one replica must be seen by all the others.
    send:
      name: "{{ .Self.Service }}"
      path: /var/lib/wordpress/wp-content
      # Debian gives www-data this number on every machine.
      uid: 33
      gid: 33
  mail:
    port: sendmail
    local: true
    optional: true
    ask: What sends the site's mail?
    help: Without it, nobody gets a password reset or a notice of a comment.

backup:
  files: {folder: /var/lib/wordpress/wp-content/uploads, user: www-data}
  extensions: {folder: /var/lib/wordpress/wp-content, except: [uploads], user: www-data}

import:
  database:
    help: an SQL dump from mysqldump or phpMyAdmin, perhaps compressed
    dump: database
    tables: [usermeta, users, options, posts, postmeta]
    refuse: {sitemeta: "it is a network of sites, and only a single site can be imported"}
    after:
      run: adopt.php
      env: &database
        SITE_URL: "{{ .Site.URL }}"
        DB_HOST: "{{ .Use.database.host }}"
        DB_PORT: "{{ .Use.database.port }}"
        DB_NAME: "{{ .Use.database.name }}"
        DB_USER: "{{ .Use.database.user }}"
        DB_PASSWORD: "{{ .Use.database.password }}"
  content:
    help: wp-content, as a folder or in a ZIP or tar archive
    folder: wp-content
    holds: [uploads, plugins, themes]
    # The three scripts tie WordPress to the old host's cache and database.
    except: [cache, upgrade, debug.log, advanced-cache.php, object-cache.php, db.php]
    into: {files: uploads, extensions: .}

snippets:
  config:
    help: PHP for wp-config.php, starting with "<?php". It can define constants, and call add_filter and add_action.
    file: /etc/wordpress/snippet.php
    group: www-data
    state: configured
    early: true
    check_file: /etc/wordpress/check-snippet "$1"

restore:
  # With its tables away, WordPress would offer any visitor its installer.
  before:
    - {service: wordpress-cron.timer, state: stopped}
    - {service: wordpress-cron.service, state: stopped}
    - {service: "{{ .Use.web.unit }}", state: stopped}
  after:
    - {run: content.sh, if: .Self.First}
    - {run: relocate.php, if: .Self.First, env: *database}
    - run: install.php
      if: .Self.First
      env: &settings
        SITE_TITLE: "{{ .Var.title }}"
        ADMIN_USER: "{{ .Var.admin_user }}"
        ADMIN_EMAIL: "{{ .Var.admin_email }}"
        ADMIN_PASSWORD: "{{ .Var.admin_password }}"
    - {run: missing.php, if: .Self.First}
    - service: wordpress-cron.timer
    - service: "{{ .Use.web.unit }}"

logs: {units: [wordpress-cron.service]}

# One replica at a time, so that only one installs the site.
peers: {state: configured}
drain: {run: shared/finish-requests.sh}

states:
  - name: installed
    cacheable: true
    timeout: 20m
    enter:
      - packages: [wordpress, wordpress-theme-twentytwentythree, php-cli, php-curl, php-mbstring, php-xml, php-zip]
    leave:
      - remove_packages: [wordpress, wordpress-theme-twentytwentythree]

  - name: prepared
    enter:
      - {run: packaged.sh, env: {DO: bar}}
      - {file: /etc/wordpress/hooks.php, source: hooks.php}
      - {file: /etc/wordpress/check-snippet, source: check-snippet.sh, mode: "0755"}
    leave:
      - remove: /etc/wordpress/check-snippet
      - remove: /etc/wordpress/hooks.php
      - {run: packaged.sh, env: {DO: admit}}

  # The site is installed before any web server shows it, or a visitor could claim it first.
  - name: configured
    needs: [database]
    # A new address is written into every post.
    timeout: 2h
    enter:
      - {file: /etc/wordpress/config-default.php, template: config.php, mode: "0640", group: www-data}
      - {run: relocate.php, env: *database}
      - {run: install.php, env: *settings}
    leave:
      - remove: /etc/wordpress/config-default.php

  - name: active
    needs: [web, database, files, mail]
    serves: [http]
    enter:
      - run: content.sh
      - {file: /usr/share/wordpress/lipari-health.php, source: health.php}
      - {file: /etc/wordpress/mail.php, template: mail.php, if: .Use.mail}
      - file: /etc/systemd/system/{{ .Use.web.unit }}.d/shared-uploads.conf
        template: shared/needs-uploads.service
        if: .Use.files
      - file: /etc/systemd/system/wordpress-cron.service.d/shared-uploads.conf
        source: cron-shared.service
        if: .Use.files
      - file: /etc/systemd/system/{{ .Use.files.unit }}.d/web-server.conf
        template: shared/starts-web.service
        if: .Use.files
      - remove: /etc/systemd/system/{{ .Use.web.unit }}.d/shared-uploads.conf
        if: not .Use.files
      - {file: /etc/wordpress/cron.php, source: cron.php}
      - {file: /etc/systemd/system/wordpress-cron.service, source: cron.service}
      - {file: /etc/systemd/system/wordpress-cron.timer, source: cron.timer}
      - service: wordpress-cron.timer
      # PHP sees modules that were installed after the web server started only once it reloads.
      - {service: "{{ .Use.web.unit }}", state: reloaded}
      - service: "{{ .Use.web.unit }}"
    leave:
      - {service: wordpress-cron.timer, state: stopped}
      - remove: /etc/systemd/system/wordpress-cron.timer
      - remove: /etc/systemd/system/wordpress-cron.service
      - remove: /etc/systemd/system/wordpress-cron.service.d/shared-uploads.conf
      - remove: /etc/wordpress/cron.php
      - remove: /etc/systemd/system/{{ .Use.web.unit }}.d/shared-uploads.conf
      - {remove: "/etc/systemd/system/{{ .Use.files.unit }}.d/web-server.conf", if: .Use.files}
      - remove: /etc/wordpress/mail.php
      - remove: /usr/share/wordpress/lipari-health.php
    check:
      - {http: /lipari-health.php, contains: healthy}
      - http: /wp-login.php
      - service: wordpress-cron.timer
