name: mariadb-replica
title: MariaDB replica
summary: A read-only copy of a MariaDB primary, for readers and to take its place
description: >-
  Loads a dump of the primary, and then follows its changes. An application reads from it with the
  account that it has on the primary. With "state: promoted" it is a primary itself.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 6GiB}
data: [/var/lib/mysql]
replicas: {max: 9, help: Each holds all the data. One is enough to take the primary's place; more share the reading.}
peers: {state: loaded}
logs: {units: [mariadb]}

variables:
  password:
    type: secret
    generate: true
    min: 8
    max: 64
    help: The password with which the replicas log in to the primary.
  buffer_pool:
    type: size
    default: 128MiB
    help: How much memory holds tables and indexes.
  log_days:
    type: int
    default: 3
    min: 1
    max: 99
    help: Once it is promoted, for how many days changes are kept for replicas of its own.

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
  mysql-follower:
    returns:
      host: "{{ .Self.Address }}"
      # No application's user can have a space in its name.
      user: replica {{ .Self.Name }}
    backup: none
  mysql-reader:
    listen: 3306
    returns: *address
    backup: none

requires:
  primary:
    port: mysql-replication
    default: mariadb-primary
    same_system: true
    until: writable
    send: {password: "{{ .Var.password }}"}
    ask: Which primary do the replicas follow?
  replicas: {port: mysql-follower, all: true, optional: true}

x-primary: &primary
  # A successor may have the same address, and must be looked at all the same.
  INSTANCE: "{{ range .Providers.primary }}{{ .Name }}{{ end }}"
  PRIMARY: "{{ .Use.primary.host }}"
  PORT: "{{ .Use.primary.port }}"
  ACCOUNT: replica {{ .Self.Name }}
  PASSWORD: "{{ .Var.password }}"

operations:
  promote:
    summary: Take the last changes of a primary that is frozen or gone, and stop following it
    timeout: 1h
    actions:
      - &only-following {run: replica.sh, if: not .Providers.primary, env: {DO: refuse, WHY: this is a primary now and follows nothing}}
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: promote}}
  recopy:
    summary: Throw this replica's data away, and copy the primary's again
    timeout: 24h
    actions:
      - *only-following
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: recopy}}
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: follow}}
  freeze:
    summary: Once promoted, refuse the applications' writes
    actions:
      - &only-promoted {run: replica.sh, if: .Providers.primary, env: {DO: refuse, WHY: a replica takes no writes; run this on the primary}}
      - {run: shared/mysql-primary.sh, env: {DO: freeze}}
  thaw:
    summary: Once promoted, take writes again
    actions:
      - *only-promoted
      - {run: shared/mysql-primary.sh, env: {DO: thaw}}

snippets:
  server:
    help: An option file for the server, starting with "[mariadbd]". A change restarts it.
    file: /etc/mysql/mariadb.conf.d/75-snippet.cnf
    state: asking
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

  - name: asking
    serves: [mysql-follower]
    enter:
      - run: shared/mysql-tables.sh
      - run: shared/mysql-identity.sh
      - {file: /etc/systemd/system/mariadb.service.d/keep-trying.conf, source: shared/late-address.service}
      - {file: /etc/systemd/system/mariadb.socket.d/never.conf, source: shared/mysql-no-socket.service}
      - {file: /etc/mysql/mariadb.conf.d/70-server.cnf, template: shared/mysql-server.cnf, restart: mariadb}
      - {file: /etc/mysql/mariadb.conf.d/71-log.cnf, template: shared/mysql-log.cnf, restart: mariadb}
      - {file: /etc/mysql/mariadb.conf.d/73-replica.cnf, source: replica.cnf, restart: mariadb}
      - service: mariadb
    leave:
      - {service: mariadb, state: stopped}
      - remove: /etc/mysql/mariadb.conf.d/73-replica.cnf
      - remove: /etc/mysql/mariadb.conf.d/72-identity.cnf
      - remove: /etc/mysql/mariadb.conf.d/71-log.cnf
      - remove: /etc/mysql/mariadb.conf.d/70-server.cnf
      - remove: /etc/systemd/system/mariadb.service.d/keep-trying.conf
      - remove: /etc/systemd/system/mariadb.socket.d/never.conf
    check: &answers {run: shared/mysql-run.sh, stdin: shared/mysql-answers.sql}

  - name: loaded
    needs: [primary]
    serves: [mysql-follower]
    timeout: 24h
    enter:
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: copy}}

  - name: following
    needs: [primary]
    serves: [mysql-follower, mysql-reader]
    timeout: 6h
    enter:
      - service: mariadb
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: follow}}

  - name: active
    serves: [mysql-follower, mysql-reader]
    enter:
      - service: mariadb
    check: *answers
    readings:
      replication: {run: replica.sh, env: {DO: reading}}

  # A promotion branches off where readers are still served, so they need not stop for it.
  - name: writable
    from: following
    on_request: true
    serves: [mysql, mysql-reader]
    timeout: 1h
    enter:
      - service: mariadb
      - {run: replica.sh, env: {DO: lead, REPLICAS: "{{ .Self.Replicas }}"}}
    leave:
      - {run: replica.sh, env: {DO: yield}}

  - name: authorising
    on_request: true
    needs: [replicas]
    serves: [mysql, mysql-reader, mysql-replication]
    enter:
      - {run: shared/mysql-run.sh, stdin: shared/mysql-authorise.sql, each: replicas}
    leave:
      - {run: shared/mysql-run.sh, stdin: shared/mysql-dismiss.sql, each: replicas}

  - name: promoted
    on_request: true
    serves: [mysql, mysql-reader, mysql-replication]
    enter:
      - service: mariadb
    check: *answers
    readings:
      replication: {run: shared/mysql-primary.sh, env: {DO: reading}}
