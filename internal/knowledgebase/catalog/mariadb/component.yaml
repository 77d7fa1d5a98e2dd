name: mariadb
title: MariaDB
summary: One database server; simple and cheap, but the site goes down with its machine
description: >-
  A MySQL-compatible server. Each application gets a database and a user of its own, which can
  connect only from that application's machines. The database stays when the application goes.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 4GiB}
data: [/var/lib/mysql]
replicas: {max: 1}

variables:
  buffer_pool:
    type: size
    default: 128MiB
    help: How much memory holds tables and indexes.

provides:
  mysql:
    listen: 3306
    accepts:
      name: {type: name, max: 64, help: The name of the database.}
      user: {type: name, max: 80, help: The user that owns it.}
      password: {type: secret, generate: true, help: The password of that user.}
    returns:
      host: "{{ .Self.Address }}"
      port: 3306
    bind:
      - {run: shared/mysql-run.sh, stdin: shared/mysql-grant.sql}
    unbind:
      - {run: shared/mysql-run.sh, stdin: shared/mysql-revoke.sql}
    check: {run: shared/mysql-run.sh, stdin: shared/mysql-granted.sql}
    backup:
      save: {run: shared/mysql-dump.sh, env: {DATABASE: "{{ .Client.Values.name }}"}}
      load: {run: shared/mysql-load.sh, env: {DATABASE: "{{ .Client.Values.name }}", OWNER: "{{ .Client.Values.user }}", ADDRESS: "{{ .Client.Address }}"}}
    probe: {run: probe.sh, packages: [mariadb-client]}

snippets:
  server:
    help: An option file for the server, starting with "[mariadbd]". A change restarts it.
    file: /etc/mysql/mariadb.conf.d/75-snippet.cnf
    early: true
    check_file: mariadbd --defaults-file="$1" --datadir=/nonexistent --help --verbose >/dev/null
    restart: mariadb

states:
  - name: installed
    cacheable: true
    unique: [/var/lib/mysql]
    timeout: 20m
    enter:
      - packages: [mariadb-server]
    leave:
      - remove_packages: [mariadb-server]
  - name: active
    serves: [mysql]
    enter:
      - {file: /etc/systemd/system/mariadb.service.d/keep-trying.conf, source: shared/late-address.service}
      - {file: /etc/systemd/system/mariadb.socket.d/never.conf, source: shared/mysql-no-socket.service}
      - {file: /etc/mysql/mariadb.conf.d/70-server.cnf, template: shared/mysql-server.cnf, restart: mariadb}
      - run: shared/mysql-tables.sh
      - service: mariadb
    leave:
      - {service: mariadb, state: stopped}
      - remove: /etc/mysql/mariadb.conf.d/70-server.cnf
      - remove: /etc/systemd/system/mariadb.service.d/keep-trying.conf
      - remove: /etc/systemd/system/mariadb.socket.d/never.conf
    check: {run: shared/mysql-run.sh, stdin: shared/mysql-answers.sql}
