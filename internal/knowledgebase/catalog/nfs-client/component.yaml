name: nfs-client
title: NFS client
summary: Mounts a folder of an NFS server beside an application
description: >-
  Uses the kernel's NFS client where the machine has one, and lipari-nfsmount otherwise. The mount is
  a systemd unit that keeps trying until the server answers. Files that were in the folder move to
  the server, and nothing can be written there while it is not mounted.
systems: [debian-12, debian-13]
resources: {cpu: 0.1, memory: 64MiB, disk: 128MiB}
machine: [fuse]

provides:
  shared-directory:
    adapts: upstream
    backup: {folder: "{{ .Client.Values.path }}", user: "{{ .Client.Values.uid }}", group: "{{ .Client.Values.gid }}"}
    returns:
      unit: nfs-mount-{{ .Client.Service }}.service
    bind:
      - file: /etc/systemd/system/nfs-mount-{{ .Client.Service }}.service
        template: mount.service
        restart: nfs-mount-{{ .Client.Service }}.service
      - run: shared/mount-handover.sh
        env:
          DO: attach
          UNIT: nfs-mount-{{ .Client.Service }}.service
          FOLDER: "{{ .Client.Values.path }}"
          OWNER: "{{ .Client.Values.uid }}"
          GROUP: "{{ .Client.Values.gid }}"
    unbind:
      - run: shared/mount-handover.sh
        env:
          DO: detach
          UNIT: nfs-mount-{{ .Client.Service }}.service
          FOLDER: "{{ .Client.Values.path }}"
          OWNER: "{{ .Client.Values.uid }}"
          GROUP: "{{ .Client.Values.gid }}"
      - remove: /etc/systemd/system/nfs-mount-{{ .Client.Service }}.service
    check:
      run: shared/mount-writable.sh
      env:
        UNIT: nfs-mount-{{ .Client.Service }}.service
        FOLDER: "{{ .Client.Values.path }}"
        OWNER: "{{ .Client.Values.uid }}"
        GROUP: "{{ .Client.Values.gid }}"

requires:
  upstream: {port: shared-directory, all: true}

states:
  - name: prepared
    cacheable: true
    enter:
      - packages: [rsync]
  - name: examined
    enter:
      - {run: choose.sh, outputs: [client]}
  - name: installed
    enter:
      - {packages: [nfs-common], if: eq .Out.client "kernel"}
      - {program: lipari-nfsmount, path: /usr/local/sbin/lipari-nfsmount, if: ne .Out.client "kernel"}
    leave:
      - remove: /usr/local/sbin/lipari-nfsmount
  - name: active
    needs: [upstream]
    serves: [shared-directory]
