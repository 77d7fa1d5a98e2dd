name: gluster-client
title: Gluster client
summary: Mounts a folder of a Gluster cluster beside an application
description: >-
  The mount is a systemd unit that keeps trying until a server answers. Files that were in the folder
  move to the cluster, and nothing can be written there while it is not mounted.
systems: [debian-12, debian-13]
resources: {cpu: 0.1, memory: 128MiB, disk: 512MiB}
logs: {files: [/var/log/glusterfs/*.log]}
machine: [fuse]

provides:
  shared-directory:
    adapts: upstream
    backup: {folder: "{{ .Client.Values.path }}", user: "{{ .Client.Values.uid }}", group: "{{ .Client.Values.gid }}"}
    returns:
      unit: gluster-mount-{{ .Client.Service }}.service
    bind:
      # A mounted client learns of new servers by itself, so a change restarts nothing.
      - {file: "/etc/systemd/system/gluster-mount-{{ .Client.Service }}.service", template: mount.service}
      - run: shared/mount-handover.sh
        env:
          DO: attach
          UNIT: gluster-mount-{{ .Client.Service }}.service
          FOLDER: "{{ .Client.Values.path }}"
          OWNER: "{{ .Client.Values.uid }}"
          GROUP: "{{ .Client.Values.gid }}"
    unbind:
      - run: shared/mount-handover.sh
        env:
          DO: detach
          UNIT: gluster-mount-{{ .Client.Service }}.service
          FOLDER: "{{ .Client.Values.path }}"
          OWNER: "{{ .Client.Values.uid }}"
          GROUP: "{{ .Client.Values.gid }}"
      - remove: /etc/systemd/system/gluster-mount-{{ .Client.Service }}.service
    check:
      run: shared/mount-writable.sh
      env:
        UNIT: gluster-mount-{{ .Client.Service }}.service
        FOLDER: "{{ .Client.Values.path }}"
        OWNER: "{{ .Client.Values.uid }}"
        GROUP: "{{ .Client.Values.gid }}"

requires:
  upstream: {port: shared-directory, all: true}

states:
  - name: installed
    cacheable: true
    timeout: 20m
    enter:
      - packages: [glusterfs-client, attr, rsync, logrotate]
  - name: active
    needs: [upstream]
    serves: [shared-directory]
