name: gluster
title: Gluster
summary: Shared folders copied to several machines, so they survive the loss of one
description: >-
  One GlusterFS volume, of which every replica holds a full copy under /srv/gluster. Each application
  gets a folder of it, open only to that application's machines. Its files stay when the application
  goes.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 5GiB}
logs: {files: [/var/log/glusterfs/glusterd.log, /var/log/glusterfs/bricks/*.log]}
machine: [volume, fuse]
data: [/srv/gluster]
replicas:
  default: 3
  max: 5
  quorum: true
  help: >-
    Each holds every file, and more than half must be running. Three survive the loss of one machine;
    one or two do not.

provides:
  shared-directory:
    listen: [24007, 49152, 49153, 49154, 49155]
    via: gluster-client
    accepts:
      name: {type: name, max: 64, help: The name of the shared folder on the server.}
      path: {type: path, pattern: "(/[A-Za-z0-9_.-]+)+", help: Where it appears on the machines of the application.}
      uid: {type: int, min: 1, help: The number of the user that owns the files.}
      gid: {type: int, min: 1, help: The number of their group.}
    returns:
      host: "{{ .Self.Address }}"
      servers: '{{ addresses .Peers | join ":" }}'
      export: /shared/{{ .Client.Values.name }}
    # Every replica keeps the list of clients, so that any can become the oldest, which applies it.
    bind:
      - {file: "/etc/gluster-clients/{{ .Client.Name }}", template: client.txt}
      - run: share.sh
        if: .Self.First
        env: {NAME: "{{ .Client.Values.name }}", OWNER: "{{ .Client.Values.uid }}", GROUP: "{{ .Client.Values.gid }}"}
      - {run: allow.sh, if: .Self.First}
    unbind:
      - remove: /etc/gluster-clients/{{ .Client.Name }}
      - {run: allow.sh, if: .Self.First}

peers:
  state: active
  rank: {run: has-volume.sh}

states:
  - name: installed
    cacheable: true
    timeout: 20m
    enter:
      - packages: [glusterfs-server, attr, iproute2, logrotate]
    leave:
      - remove_packages: [glusterfs-server]

  # Only a member can add a server to the pool, so the oldest invites the others as they start.
  - name: running
    enter:
      - directory: /srv/gluster
      - directory: /etc/gluster-clients
      - {file: /etc/glusterfs/glusterd.vol, source: glusterd.vol, restart: glusterd}
      - service: glusterd
      - {file: /etc/gluster-servers, template: servers.txt}
      - {file: /usr/local/sbin/gluster-allow, source: allow.sh, mode: "0755"}
      - {file: /usr/local/sbin/gluster-pool, source: pool.sh, mode: "0755"}
      - {file: /etc/systemd/system/gluster-pool.service, template: pool.service, restart: gluster-pool}
      - {service: gluster-pool, if: .Self.First}
      - {service: gluster-pool, state: stopped, if: not .Self.First}
    leave:
      - {service: gluster-pool, state: stopped}
      - {service: glusterd, state: stopped}
      - remove: /etc/systemd/system/gluster-pool.service
      - remove: /usr/local/sbin/gluster-pool
      - remove: /usr/local/sbin/gluster-allow
      - remove: /etc/gluster-servers
    check: {tcp: 24007}

  - name: active
    serves: [shared-directory]
    # A new replica copies all the files first.
    timeout: 1h
    enter:
      - {run: add-copy.sh, env: {ADDRESS: "{{ .Self.Address }}", FOUNDER: "{{ .Self.Founder }}"}}
    check: {run: online.sh, env: {ADDRESS: "{{ .Self.Address }}"}}
    readings:
      replication: {run: caught-up.sh}
