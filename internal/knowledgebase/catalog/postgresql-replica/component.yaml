name: postgresql-replica
title: PostgreSQL replica
summary: A read-only copy of a PostgreSQL server, for readers and to take its place
description: >-
  Copies the primary, and then streams its changes through a slot of its own. An application reads
  from it with the role that it has on the primary. With "state: promoted" it is a primary itself.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 4GiB}
data: [/var/lib/postgresql]
replicas: {max: 9, help: Each holds all the data. One is enough to take the primary's place; more share the reading.}
peers: {state: following}
logs: {files: [/var/log/postgresql/postgresql-*-main.log]}

variables:
  shared_buffers: {type: size, default: 128MiB, min: 16MiB, help: How much memory holds tables and indexes.}
  max_connections: {type: int, default: 100, min: 10, max: 10000, help: 'Once it is promoted, how many connections it takes. Until then it takes as many as the primary.'}
  log_limit: {type: size, default: 1GiB, min: 32MiB, help: 'Once it is promoted, how much of the write-ahead log is kept for replicas of its own.'}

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
  postgresql-reader:
    listen: 5432
    backup: none
    returns:
      host: "{{ .Self.Address }}"
      port: 5432
    bind:
      run: shared/postgresql-access.sh
      env: &reader {DO: open, ADDRESS: "{{ .Client.Address }}", CLIENT: "{{ .Client.Name }}"}
    unbind: {run: shared/postgresql-access.sh, env: {<<: *reader, DO: close}}
    check: {run: shared/postgresql-access.sh, env: {<<: *reader, DO: opened}}

requires:
  primary:
    port: postgresql-replication
    default: postgresql
    same_system: true
    until: promoted
    ask: Which server do the replicas follow?

x-primary: &primary
  # A successor may have the same address, and must be looked at all the same.
  INSTANCE: "{{ range .Providers.primary }}{{ .Name }}{{ end }}"
  PRIMARY: "{{ .Use.primary.host }}"
  PORT: "{{ .Use.primary.port }}"
  NAME: "{{ .Self.Name }}"
  PASSWORD: "{{ .Use.primary.password }}"
  CONNECTIONS: "{{ .Use.primary.max_connections }}"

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
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: prepare}}
      - {run: shared/postgresql-cluster.sh, if: .Providers.primary, env: {DO: start}}
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: catch-up}}
  freeze:
    summary: Once promoted, refuse the applications' writes
    actions:
      - &only-promoted {run: replica.sh, if: .Providers.primary, env: {DO: refuse, WHY: a replica takes no writes; run this on the primary}}
      - {run: shared/postgresql-primary.sh, env: {DO: freeze}}
  thaw:
    summary: Once promoted, take writes again
    actions:
      - *only-promoted
      - {run: shared/postgresql-primary.sh, env: {DO: thaw}}

snippets:
  server:
    help: Settings for postgresql.conf. A change restarts the server.
    file: /etc/postgresql/lipari/50-snippet.conf
    state: configured
    restart: postgresql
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

  - name: configured
    enter:
      - {file: /etc/systemd/system/postgresql@.service.d/keep-trying.conf, source: shared/late-address.service}
      - {file: /etc/postgresql/lipari/10-server.conf, template: shared/postgresql-server.conf, format: sql}
      - {run: shared/postgresql-cluster.sh, env: {DO: create}}
      - {run: shared/postgresql-access.sh, env: {DO: publish}}
    leave:
      - {run: shared/postgresql-cluster.sh, env: {DO: stop}}
      - remove: /etc/postgresql/lipari/primary.pass
      - remove: /etc/postgresql/lipari/21-primary.conf
      - remove: /etc/postgresql/lipari/20-follow.conf
      - remove: /etc/postgresql/lipari/10-server.conf
      - remove: /etc/systemd/system/postgresql@.service.d/keep-trying.conf

  - name: following
    needs: [primary]
    serves: [postgresql-reader]
    timeout: 24h
    enter:
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: copy}}
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: prepare}}
      - {file: /etc/postgresql/lipari/20-follow.conf, if: .Providers.primary, template: follow.conf, format: sql}
      - {run: shared/postgresql-cluster.sh, if: .Providers.primary, env: {DO: start}}
      - {run: replica.sh, if: .Providers.primary, env: {<<: *primary, DO: catch-up}}

  - name: active
    serves: [postgresql-reader]
    enter:
      # The settings are named here so that a change to one runs this again.
      - &start {run: shared/postgresql-cluster.sh, env: {DO: start, SETTINGS: "{{ .Var.shared_buffers }} {{ .Var.max_connections }} {{ .Var.log_limit }}"}}
    check: &answers {run: shared/postgresql-cluster.sh, env: {DO: answers}}
    readings:
      replication: {run: replica.sh, env: {DO: reading}}

  # A promotion branches off where readers are still served, so they need not stop for it.
  - name: promoted
    from: following
    on_request: true
    serves: [postgresql, postgresql-replication, postgresql-reader]
    timeout: 1h
    enter:
      - {run: replica.sh, env: {DO: lead, REPLICAS: "{{ .Self.Replicas }}"}}
      - *start
    leave:
      - remove: /etc/postgresql/lipari/90-frozen.conf
    check: *answers
    readings:
      replication: {run: shared/postgresql-primary.sh, env: {DO: reading}}
