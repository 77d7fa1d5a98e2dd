name: redis
title: Redis
summary: Keeps keys, queues and sessions in memory, and on disk
description: >-
  One server on the private network, with one password for all the applications that use it. Give
  applications that must not see each other's keys a service each.
systems: [debian-12, debian-13]
# Saving forks the server, which can take as much memory again as the keys do.
resources: {cpu: 0.1, memory: 288MiB, disk: 1GiB}
data: [/var/lib/redis]
replicas: {max: 1}

variables:
  password:
    type: secret
    generate: true
    min: 8
    max: 512
    help: What applications log in with. A strong one is made up if you give none.
  memory:
    type: size
    default: 128MiB
    min: 4MiB
    help: The most memory that keys may take.
  when_full:
    choices: [noeviction, allkeys-lru, allkeys-lfu, allkeys-random, volatile-lru, volatile-lfu, volatile-random, volatile-ttl]
    default: noeviction
    help: With noeviction a full server refuses writes and loses nothing. For a cache, allkeys-lru drops the keys least recently used.
  sync:
    choices: [everysec, always]
    default: everysec
    help: When writes reach the disk. With everysec, a power cut can lose those of the last second.

provides:
  redis:
    listen: 6379
    returns:
      host: "{{ .Self.Address }}"
      port: 6379
      password: "{{ .Var.password }}"
    probe: {run: probe.sh}

backup:
  keys:
    save: {run: save.sh, env: &login {ADDRESS: "{{ .Self.Address }}", REDISCLI_AUTH: "{{ .Var.password }}"}}
    load: {run: load.sh}

states:
  - name: installed
    cacheable: true
    unique: [/etc/redis/redis.conf]
    enter:
      - packages: [redis-server]
    leave:
      - remove_packages: [redis-server]
  - name: active
    serves: [redis]
    enter:
      - {directory: /var/lib/redis, owner: redis, group: redis, mode: "0750"}
      - {file: /etc/systemd/system/redis-server.service.d/keep-trying.conf, source: shared/late-address.service}
      - {file: /etc/systemd/system/redis-server.service.d/slow-start.conf, source: slow-start.service}
      - {file: /etc/redis/redis.conf, template: redis.conf, format: ini, mode: "0640", group: redis, restart: redis-server}
      - service: redis-server
    leave:
      - {service: redis-server, state: stopped}
      - remove: /etc/redis/redis.conf
      - remove: /etc/systemd/system/redis-server.service.d/slow-start.conf
      - remove: /etc/systemd/system/redis-server.service.d/keep-trying.conf
    check: {run: answers.sh, env: *login}
