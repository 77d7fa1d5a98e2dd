name: mariadb-primary
title: MariaDB primary
summary: One database server that takes the writes, with read-only replicas that can take its place
description: >-
  A MySQL-compatible server whose replicas, on other machines, follow it a moment behind. A replica
  asks, the primary authorises it and gives it a dump, and the replica loads that and follows.
  Nothing fails over by itself: you promote a replica.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 6GiB}
data: [/var/lib/mysql]
replicas: {max: 1}
logs: {units: [mariadb]}

variables:
  buffer_pool:
    type: size
    default: 128MiB
    help: How much memory holds tables and indexes.
  log_days:
    type: int
    default: 3
    min: 1
    max: 99
    help: For how many days changes are kept. A replica that is away for longer must be copied again.

provides:
  mysql:
    listen: 3306
    accepts:
      name: {type: name, max: 64, help: The name of the database.}
      user: {type: name, max: 80, help: The user that owns it.}
      password: {type: secret, generate: true, help: The password of that user.}
    returns: &address
      host: "{{ .Self.Address }}"
      port: 3306
    bind: {run: shared/mysql-run.sh, stdin: shared/mysql-grant.sql}
    unbind: {run: shared/mysql-run.sh, stdin: shared/mysql-revoke.sql}
    check: {run: shared/mysql-run.sh, stdin: shared/mysql-granted.sql}
    backup:
      save: {run: shared/mysql-dump.sh, env: {DATABASE: "{{ .Client.Values.name }}"}}
      load: {run: shared/mysql-load.sh, env: {DATABASE: "{{ .Client.Values.name }}", OWNER: "{{ .Client.Values.user }}", ADDRESS: "{{ .Client.Address }}"}}
  mysql-replication:
    listen: 3306
    accepts:
      password: {type: secret, help: The password with which the replicas log in.}
    returns: *address
    bind: {run: shared/mysql-run.sh, stdin: shared/mysql-unlock.sql}
    backup: none

requires:
  replicas:
    port: mysql-follower
    all: true
    default: mariadb-replica
    ask: Which replicas follow the primary?
    help: Each keeps a copy of all the databases, on a machine of its own.

operations:
  freeze:
    summary: Refuse the applications' writes, so that a replica can be promoted with all of them
    actions: {run: shared/mysql-primary.sh, env: {DO: freeze}}
  thaw:
    summary: Take writes again
    actions: {run: shared/mysql-primary.sh, env: {DO: thaw}}

snippets:
  server:
    help: An option file for the server, starting with "[mariadbd]". A change restarts it.
    file: /etc/mysql/mariadb.conf.d/75-snippet.cnf
    state: running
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

  - name: running
    serves: [mysql]
    enter:
      - run: shared/mysql-tables.sh
      - run: shared/mysql-identity.sh
      - {file: /etc/systemd/system/mariadb.service.d/keep-trying.conf, source: shared/late-address.service}
      - {file: /etc/systemd/system/mariadb.socket.d/never.conf, source: shared/mysql-no-socket.service}
      - {file: /etc/mysql/mariadb.conf.d/70-server.cnf, template: shared/mysql-server.cnf, restart: mariadb}
      - {file: /etc/mysql/mariadb.conf.d/71-log.cnf, template: shared/mysql-log.cnf, restart: mariadb}
      - service: mariadb
    leave:
      - {service: mariadb, state: stopped}
      - remove: /etc/mysql/mariadb.conf.d/79-frozen.cnf
      - remove: /etc/mysql/mariadb.conf.d/72-identity.cnf
      - remove: /etc/mysql/mariadb.conf.d/71-log.cnf
      - remove: /etc/mysql/mariadb.conf.d/70-server.cnf
      - remove: /etc/systemd/system/mariadb.service.d/keep-trying.conf
      - remove: /etc/systemd/system/mariadb.socket.d/never.conf
    check: &answers {run: shared/mysql-run.sh, stdin: shared/mysql-answers.sql}

  # The replicas have asked. Each gets an account, which its binding then unlocks with its password.
  - name: authorising
    needs: [replicas]
    serves: [mysql, mysql-replication]
    enter:
      - {run: shared/mysql-run.sh, stdin: shared/mysql-authorise.sql, each: replicas}
    leave:
      - {run: shared/mysql-run.sh, stdin: shared/mysql-dismiss.sql, each: replicas}

  # From here on it does without them, so the loss of a replica takes nothing down.
  - name: active
    serves: [mysql, mysql-replication]
    enter:
      - service: mariadb
    check: *answers
    readings:
      replication: {run: shared/mysql-primary.sh, env: {DO: reading}}
