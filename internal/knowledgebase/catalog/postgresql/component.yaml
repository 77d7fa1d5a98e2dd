name: postgresql
title: PostgreSQL
summary: One PostgreSQL server, which streaming replicas can follow
description: >-
  Each application gets a role and a database of its own, which it can reach only from its own
  machines, with a password. The database stays when the application goes.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 4GiB}
data: [/var/lib/postgresql]
replicas: {max: 1}
logs: {files: [/var/log/postgresql/postgresql-*-main.log]}

variables:
  shared_buffers:
    type: size
    default: 128MiB
    min: 16MiB
    help: How much memory holds tables and indexes.
  max_connections:
    type: int
    default: 100
    min: 10
    max: 10000
    help: How many connections it takes at once, from all applications together.
  log_limit:
    type: size
    default: 1GiB
    min: 32MiB
    help: How much of the write-ahead log is kept for a replica that is behind. One that needs more must be copied again.

provides:
  postgresql:
    listen: 5432
    accepts:
      name: {type: name, max: 63, help: The name of the database.}
      user: {type: name, max: 63, help: The role that owns it.}
      password: {type: secret, generate: true, help: The password of that role.}
    distinct: [user]
    returns:
      host: "{{ .Self.Address }}"
      port: 5432
    bind:
      run: shared/postgresql-access.sh
      env: &account
        DO: grant
        ADDRESS: "{{ .Client.Address }}"
        CLIENT: "{{ .Client.Name }}"
        DATABASE: "{{ .Client.Values.name }}"
        ROLE: "{{ .Client.Values.user }}"
        PASSWORD: "{{ .Client.Values.password }}"
    unbind: {run: shared/postgresql-access.sh, env: {<<: *account, DO: revoke, PASSWORD: ""}}
    check: {run: shared/postgresql-access.sh, env: {<<: *account, DO: granted, PASSWORD: ""}}
    backup:
      save: {run: shared/postgresql-dump.sh, env: {DATABASE: "{{ .Client.Values.name }}"}}
      load:
        run: shared/postgresql-load.sh
        env: {DATABASE: "{{ .Client.Values.name }}", ROLE: "{{ .Client.Values.user }}", PASSWORD: "{{ .Client.Values.password }}"}
    probe: {run: probe.sh, packages: [postgresql-client]}
  postgresql-replication:
    listen: 5432
    backup: none
    accepts:
      password: {type: secret, generate: true, help: The password with which replicas log in to the primary.}
    returns:
      host: "{{ .Self.Address }}"
      port: 5432
      max_connections: "{{ .Var.max_connections }}"
    bind:
      run: shared/postgresql-access.sh
      env: &replica
        DO: admit
        ADDRESS: "{{ .Client.Address }}"
        CLIENT: "{{ .Client.Name }}"
        PASSWORD: "{{ .Client.Values.password }}"
    unbind: {run: shared/postgresql-access.sh, env: {<<: *replica, DO: dismiss, PASSWORD: ""}}
    check: {run: shared/postgresql-access.sh, env: {<<: *replica, DO: admitted, PASSWORD: ""}}

operations:
  freeze:
    summary: Refuse the applications' writes, so that a replica can be promoted with all of them
    actions: {run: shared/postgresql-primary.sh, env: {DO: freeze}}
  thaw:
    summary: Take writes again
    actions: {run: shared/postgresql-primary.sh, env: {DO: thaw}}

snippets:
  server:
    help: Settings for postgresql.conf. The server restarts only if one of them needs it.
    file: /etc/postgresql/lipari/50-snippet.conf
    early: true
    check: cd / && runuser -u postgres -- /usr/lib/postgresql/*/bin/postgres -D / --config-file="$FILE" -C port >/dev/null

states:
  - name: installed
    cacheable: true
    timeout: 20m
    enter:
      - {file: /etc/postgresql-common/createcluster.d/lipari.conf, source: shared/postgresql-no-cluster.conf}
      - packages: [postgresql, logrotate]
    leave:
      - remove_packages: [postgresql]
      - remove: /etc/postgresql-common/createcluster.d/lipari.conf
  - name: active
    serves: [postgresql, postgresql-replication]
    enter:
      - {file: /etc/systemd/system/postgresql@.service.d/keep-trying.conf, source: shared/late-address.service}
      - {file: /etc/postgresql/lipari/10-server.conf, template: shared/postgresql-server.conf, format: sql}
      - {run: shared/postgresql-cluster.sh, env: {DO: create}}
      - {run: shared/postgresql-access.sh, env: {DO: publish}}
      - {run: shared/postgresql-cluster.sh, env: {DO: start}}
    leave:
      - {run: shared/postgresql-cluster.sh, env: {DO: stop}}
      - remove: /etc/postgresql/lipari/90-frozen.conf
      - remove: /etc/postgresql/lipari/10-server.conf
      - remove: /etc/systemd/system/postgresql@.service.d/keep-trying.conf
    check: {run: shared/postgresql-cluster.sh, env: {DO: answers}}
    readings:
      replication: {run: shared/postgresql-primary.sh, env: {DO: reading}}
