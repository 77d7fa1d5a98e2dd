name: nfs-server
title: NFS server
summary: Shared folders on one machine; simple and cheap, but out of reach while that machine is down
description: >-
  Uses the kernel's NFS server where the machine has one, and NFS-Ganesha otherwise. Each folder is
  under /srv/nfs, and is open only to the machines of the application that asked for it. Its files
  stay when the application goes.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 256MiB, disk: 5GiB}
logs: {files: [/var/log/ganesha/*.log]}
machine: [volume, file-handles]
data: [/srv/nfs]
listens: [111]
replicas: {max: 1}

provides:
  shared-directory:
    listen: [2049, 20048]
    via: nfs-client
    accepts:
      name: {type: name, max: 64, help: The name of the shared folder on the server.}
      path: {type: path, pattern: "(/[A-Za-z0-9_.-]+)+", help: Where it appears on the machines of the application.}
      uid: {type: int, min: 1, help: The number of the user that owns the files.}
      gid: {type: int, min: 1, help: The number of their group.}
    returns:
      host: "{{ .Self.Address }}"
      export: /srv/nfs/{{ .Client.Values.name }}
    bind:
      - {file: "/etc/nfs-clients/{{ .Client.Name }}", template: client.txt}
      - {run: export.sh, env: {SERVER: "{{ .Out.server }}"}}
    unbind:
      - remove: /etc/nfs-clients/{{ .Client.Name }}
      - {run: export.sh, env: {SERVER: "{{ .Out.server }}"}}
    check:
      run: exported.sh
      env: {SERVER: "{{ .Out.server }}", FOLDER: "/srv/nfs/{{ .Client.Values.name }}"}

states:
  # Where the choice is known beforehand, the packages can come in a layer.
  - name: prepared
    cacheable: true
    enter:
      - {packages: [nfs-ganesha, nfs-ganesha-vfs, logrotate], if: .Self.Container}
  - name: examined
    enter:
      - {run: choose.sh, outputs: [server]}
  - name: installed
    enter:
      - {packages: [nfs-kernel-server], if: eq .Out.server "kernel"}
      - {packages: [nfs-ganesha, nfs-ganesha-vfs], if: ne .Out.server "kernel"}
    leave:
      - remove_packages: [nfs-kernel-server, nfs-ganesha, nfs-ganesha-vfs]
  - name: active
    serves: [shared-directory]
    enter:
      - directory: /srv/nfs
      - directory: /etc/nfs-clients
      - {file: /etc/nfs.conf.d/ports.conf, source: kernel.conf, restart: nfs-server, if: eq .Out.server "kernel"}
      - {file: /etc/ganesha/ganesha.conf, template: ganesha.conf, restart: nfs-ganesha, if: ne .Out.server "kernel"}
      - {file: /etc/systemd/system/nfs-ganesha.service.d/keep-trying.conf, source: keep-trying.service, if: ne .Out.server "kernel"}
      - {run: export.sh, env: {SERVER: "{{ .Out.server }}"}}
      - {service: nfs-server, if: eq .Out.server "kernel"}
      - {run: mask-kernel-units.sh, if: ne .Out.server "kernel"}
      - {service: nfs-ganesha, if: ne .Out.server "kernel"}
    leave:
      - {service: nfs-server, state: stopped}
      - {service: nfs-ganesha, state: stopped}
      - remove: /etc/nfs.conf.d/ports.conf
      - remove: /etc/exports.d/shared.exports
      - remove: /etc/ganesha/exports.conf
      - remove: /etc/systemd/system/nfs-ganesha.service.d/keep-trying.conf
    check: {run: answers.sh, env: {ADDRESS: "{{ .Self.Address }}"}}
