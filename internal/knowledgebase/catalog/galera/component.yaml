name: galera
title: Galera
summary: Database cluster; every member holds all the data, so it survives the loss of a machine
description: >-
  MariaDB servers that commit each write together. Applications reach them through an HAProxy on
  their own machine. The cluster works while more than half of its members do. After all have
  stopped, "lipari up" starts it again from the member with the newest data.
systems: [debian-12, debian-13]
resources: {cpu: 0.5, memory: 768MiB, disk: 4GiB}
data: [/var/lib/mysql]
listens: [4444, 4567, 4568]
replicas:
  min: 2
  default: 3
  max: 9
  quorum: true
  help: >-
    More than half must be running. Three survive the loss of one machine, and five of two. An even
    number survives no more than the odd number below it.

variables:
  buffer_pool:
    type: size
    default: 256MiB
    help: How much memory holds tables and indexes on each member.

provides:
  mysql:
    listen: 3306
    via: haproxy
    accepts:
      name: {type: name, max: 64, help: The name of the database.}
      user: {type: name, max: 80, help: The user that owns it.}
      password: {type: secret, generate: true, help: The password of that user.}
    returns:
      host: "{{ .Self.Address }}"
      port: 3306
    bind:
      - {run: shared/mysql-run.sh, stdin: grant.sql}
    unbind:
      - {run: shared/mysql-run.sh, stdin: revoke.sql}
    check: {run: shared/mysql-run.sh, stdin: granted.sql}
    backup:
      save: {run: shared/mysql-dump.sh, env: {DATABASE: "{{ .Client.Values.name }}"}}
      load: {run: shared/mysql-load.sh, env: {DATABASE: "{{ .Client.Values.name }}", OWNER: "{{ .Client.Values.user }}", ADDRESS: "{{ .Client.Address }}"}}

peers:
  state: active
  rank: {run: position.sh}
drain: {run: finish-sessions.sh}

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
      - packages: [mariadb-server, mariadb-backup, galera-4]
    leave:
      - remove_packages: [mariadb-server, mariadb-backup, galera-4]
  - name: active
    serves: [mysql]
    # A new member copies all the data first.
    timeout: 1h
    enter:
      - {file: /etc/systemd/system/mariadb.service.d/cluster.conf, source: cluster.service}
      - {file: /etc/systemd/system/mariadb.socket.d/never.conf, source: shared/mysql-no-socket.service}
      - {file: /etc/mysql/mariadb.conf.d/70-member.cnf, template: member.cnf}
      - {file: /etc/mysql/mariadb.conf.d/71-peers.cnf, template: peers.cnf}
      - {run: shared/mysql-tables.sh, env: {FOUNDER: "{{ .Self.Founder }}"}}
      - {run: start.sh, env: {FOUNDER: "{{ .Self.Founder }}", UNUSED: "{{ .Self.Unused }}"}}
      - service: mariadb
    leave:
      - {service: mariadb, state: stopped}
      - remove: /etc/mysql/mariadb.conf.d/71-peers.cnf
      - remove: /etc/mysql/mariadb.conf.d/70-member.cnf
      - remove: /etc/systemd/system/mariadb.service.d/cluster.conf
      - remove: /etc/systemd/system/mariadb.socket.d/never.conf
    check: {run: ready.sh}
