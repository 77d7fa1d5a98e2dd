name: app
title: Your own program
summary: A web application from a folder or an archive, in any language
description: >-
  Builds your program, migrates its database and starts it beside the running release, which serves
  until the new one is healthy. The program listens on $PORT, and finds its databases in
  $DATABASE_URL and the like. It runs as the user "app", with its code read-only.
featured: 40
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 3GiB}
listens: [18001, 18002]
data: [/var/lib/app]
replicas:
  default: 1
  help: >-
    One takes new releases without a pause. Two or more also outlast the loss of a machine; they need
    a balancer in front, and a shared folder if the program keeps files.

variables:
  source:
    type: files
    ask: Where is the program?
    help: A folder, or a ZIP or tar archive. Lipari keeps a copy of each release.
  start:
    ask: Which command starts it?
    help: It runs in the program's folder, must listen for HTTP on 127.0.0.1 at $PORT, and must stay in the foreground.
    pattern: '.*\S.*'
    form: a command
  packages:
    type: list
    default: ""
    pattern: '[a-z0-9][a-z0-9+.-]*[a-z0-9+]( +[a-z0-9][a-z0-9+.-]*[a-z0-9+])*'
    form: a list of Debian's packages, such as [nodejs, npm]
    help: Debian's packages that it needs to be built and to run.
  build:
    type: lines
    default: ""
    help: Commands that make the source ready to run. They run once on each machine, for each release.
  migrate:
    type: lines
    default: ""
    help: Commands that bring the database up to date. They run on one replica, before a release first serves.
  health:
    default: /
    pattern: '/[A-Za-z0-9_.,:/@+?&=%~-]*'
    form: a path that starts with "/"
    help: A path that answers with a status below 400 when the program is ready for visitors.
  start_timeout:
    type: int
    default: 60
    min: 1
    max: 600
    help: How many seconds a release has to become healthy.
  environment:
    type: map
    default: ""
    max: 1000
    help: Environment variables, one NAME=VALUE on each line.
  workers:
    type: map
    default: ""
    max: 50
    pattern: '(?s).*\S.*'
    form: a command
    help: Commands that run all the time on every replica, one NAME=COMMAND on each line.
  jobs:
    type: map
    default: ""
    max: 50
    pattern: "(?is)((every +[1-9]\\d*[smhd]|@?(hourly|daily|weekly|monthly|yearly)) +|\
      ((\\*|([0-5]?\\d)(-([0-5]?\\d))?\\b)(/[1-9]\\d?\\b)?,?)+ +\
      ((\\*|([01]?\\d|2[0-3])(-([01]?\\d|2[0-3]))?\\b)(/[1-9]\\d?\\b)?,?)+ +\
      ((\\*|(0?[1-9]|[12]\\d|3[01])(-(0?[1-9]|[12]\\d|3[01]))?\\b)(/[1-9]\\d?\\b)?,?)+ +\
      ((\\*|(0?[1-9]|1[0-2]|[a-z]{3})(-(0?[1-9]|1[0-2]|[a-z]{3}))?\\b)(/[1-9]\\d?\\b)?,?)+ +\
      ((\\*|([0-7]|[a-z]{3})(-([0-7]|[a-z]{3}))?\\b)(/[1-9]\\d?\\b)?,?)+ +)\\S.*"
    form: a schedule and a command, as in "every 10m ./tidy", "daily ./report" or "30 2 * * mon ./report"
    help: Commands that run at set times on one replica, one NAME=SCHEDULE COMMAND on each line.
  persistent:
    type: list
    default: ""
    pattern: &folder '(\./)?(\.?\w[\w.-]*/)*\.?\w[\w.-]*/?'
    form: &folders a list of folders inside the program's own, such as [uploads, var/media]
    help: Folders of the program whose files outlast releases, and are backed up.
  writable:
    type: list
    default: ""
    pattern: *folder
    form: *folders
    help: Folders of the program in which it may keep files that can be lost, such as tmp.
  upload_limit:
    type: size
    default: 64MiB
    help: The size of the largest request.
  secret_key:
    type: secret
    generate: true
    min: 16
    help: Given to the program as $SECRET_KEY, to sign sessions with. It is the same on all replicas.

provides:
  http:
    listen: 80
    scheme: http
    returns:
      host: "{{ .Self.Address }}"
      port: 80
      health_path: /.app-health

requires:
  postgresql:
    optional: true
    ask: Does the program use PostgreSQL?
    help: It finds the database in $DATABASE_URL.
    send: &account {name: "{{ .Self.Service }}", user: "{{ .Self.Service }}"}
  mysql:
    optional: true
    ask: Does the program use MySQL or MariaDB?
    help: It finds the database in $MYSQL_URL, and in $DATABASE_URL unless it also uses PostgreSQL.
    send: *account
  redis:
    optional: true
    ask: Does the program use Redis?
    help: It finds the server in $REDIS_URL.
  memcached:
    optional: true
    ask: Does the program use memcached?
    help: It finds the servers in $MEMCACHED_SERVERS.
  mail:
    port: sendmail
    optional: true
    local: true
    ask: Does the program send mail?
    help: It hands mail to /usr/sbin/sendmail, or to $SMTP_URL.
  files:
    port: shared-directory
    optional: true
    ask: Where do the replicas share their persistent folders?
    help: Several replicas need this if the program has any.
    send: {name: "{{ .Self.Service }}", path: /var/lib/app/data, uid: 60900, gid: 60900}

backup:
  files: {folder: /var/lib/app/data, user: app}

restore:
  before: {run: control.sh, env: {DO: pause}}
  after:
    # The backup may be from an older release.
    - {run: control.sh, env: {DO: remigrate}, if: .Self.First}
    - {run: control.sh, env: {DO: restart}}

operations:
  restart:
    summary: Start the program afresh, without a pause
    timeout: 15m
    actions: {run: control.sh, env: {DO: restart}}
  migrate:
    summary: Run the migration of the present release again
    timeout: 1h
    actions: {run: control.sh, env: {DO: remigrate}, if: .Self.First}

logs:
  units: ["app@*", "app-once@*"]
  files: [/var/log/nginx/error.log, /var/log/nginx/access.log]

peers: {state: migrated}
drain: {run: control.sh, env: {DO: drain}}

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [nginx, python3, unzip, ca-certificates, logrotate]
      - remove: /etc/nginx/sites-enabled/default
      - run: account.sh
    leave:
      - remove_packages: [nginx]

  - name: equipped
    timeout: 20m
    enter:
      - {packages: "{{ .Var.packages }}", if: .Var.packages}
      - run: shared/spare-apache.sh
      - {file: /usr/local/lib/lipari-app/control.py, source: control.py}
      - {file: /usr/local/lib/lipari-app/builds.py, source: builds.py}
      - {file: /usr/local/lib/lipari-app/jobs.py, source: jobs.py}
      - {file: /usr/local/lib/lipari-app/launch.py, source: launch.py}
      - {file: /usr/local/lib/lipari-app/release.py, source: release.py}
      - {file: /usr/local/lib/lipari-app/slots.py, source: slots.py}
      - {file: /usr/local/lib/lipari-app/units.py, source: units.py}
      - {file: /usr/local/lib/lipari-app/unpack.sh, source: shared/unpack.sh}
      - {file: /usr/local/bin/app-run, source: app-run.sh, mode: "0755"}
      - {file: /etc/systemd/system/app@.service, source: process.service}
      - {file: /etc/systemd/system/app-once@.service, source: once.service}
      - {file: /etc/systemd/system/app@.service.d/confined.conf, source: confined.service}
      - {file: /etc/systemd/system/app-once@.service.d/confined.conf, source: confined.service}
      - {directory: /etc/lipari-app, mode: "0750", group: app}
      - {directory: /var/cache/app, mode: "0700", owner: app, group: app}
      - directory: /var/lib/app
      - directory: /opt/app/releases
      - run: data-folder.sh
    leave:
      - run: remove.sh

  - name: built
    timeout: 1h
    enter:
      - {file: /opt/app/source.zip, archive: "{{ .Var.source }}", mode: "0600"}
      - {run: control.sh, env: {DO: build}, stdin: build.json, format: data, outputs: [build]}
    leave:
      - remove: /opt/app/source.zip

  - name: migrated
    needs: &needs [postgresql, mysql, redis, memcached, mail, files]
    timeout: 1h
    enter:
      - {file: /etc/systemd/system/app@.service.d/mail.conf, source: mail.service, if: .Use.mail}
      - {file: /etc/systemd/system/app-once@.service.d/mail.conf, source: mail.service, if: .Use.mail}
      - {file: /etc/systemd/system/app@.service.d/shared-folder.conf, template: shared-folder.service, if: .Use.files}
      - {file: /etc/systemd/system/app-once@.service.d/shared-folder.conf, template: after-mount.service, if: .Use.files}
      - {run: control.sh, env: {DO: migrate}, stdin: release.json, format: data, outputs: [migration]}

  - name: active
    needs: *needs
    serves: [http]
    timeout: 20m
    enter:
      - run: control.sh
        stdin: release.json
        format: data
        env:
          DO: switch
          # Naming these outputs holds each replica back until all have been built and the migration has run.
          MIGRATIONS: "{{ range .Peers }}{{ if .Self }}{{ .Out.migration }}{{ end }}{{ end }}"
      - {file: /etc/nginx/sites-enabled/application.conf, template: site.conf, format: data, reload: nginx}
      - service: nginx
      - {run: control.sh, env: {DO: retire}}
    leave:
      - {service: nginx, state: stopped}
      - remove: /etc/nginx/sites-enabled/application.conf
      - {run: control.sh, env: {DO: stop}}
    check:
      - http: /.app-health
      - {run: control.sh, env: {DO: check}}
    readings:
      jobs: {run: control.sh, env: {DO: jobs}, if: and .Var.jobs .Self.First}
