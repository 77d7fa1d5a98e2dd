name: memcached
title: memcached
summary: A cache in memory, which forgets all when it stops
description: >-
  Listens on the private network, on TCP only. It asks for no password, so every application that
  can reach it sees all the keys.
systems: [debian-12, debian-13]
resources: {cpu: 0.1, memory: 96MiB, disk: 64MiB}
replicas: {help: An application that binds to all of them spreads its keys among them.}

variables:
  memory:
    type: size
    default: 64MiB
    min: 4MiB
    help: The most memory that items may take. The least recently used make room for new ones.
  max_connections:
    type: int
    default: 1024
    min: 64
    max: 65000
    help: How many connections it takes at once.

provides:
  memcached:
    listen: 11211
    returns:
      host: "{{ .Self.Address }}"
      port: 11211

restore:
  after: {service: memcached, state: restarted}

operations:
  flush:
    summary: Forget everything
    actions: {service: memcached, state: restarted}

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [memcached]
    leave:
      - remove_packages: [memcached]
  - name: active
    serves: [memcached]
    enter:
      - {file: /etc/systemd/system/memcached.service.d/keep-trying.conf, source: shared/late-address.service}
      - {file: /etc/systemd/system/memcached.service.d/settings.conf, template: settings.service, restart: memcached}
      - service: memcached
    leave:
      - {service: memcached, state: stopped}
      - remove: /etc/systemd/system/memcached.service.d/settings.conf
      - remove: /etc/systemd/system/memcached.service.d/keep-trying.conf
    check: {run: answers.sh, env: {ADDRESS: "{{ .Self.Address }}"}}
