name: haproxy
title: HAProxy
summary: Connects an application to a healthy member of its database cluster
description: >-
  Runs beside each replica of an application, at 127.0.0.1:3307. All connections go to the oldest
  member that is ready for queries, so that writes do not collide; the others stand by.
systems: [debian-12, debian-13]
resources: {cpu: 0.1, memory: 64MiB, disk: 128MiB}
listens: [3308]

provides:
  mysql:
    listen: 3307
    adapts: upstream
    returns:
      host: 127.0.0.1
      port: 3307
    check: {http: /members, port: 3308}

requires:
  upstream:
    port: mysql
    all: true
    drain: {run: member.pl, env: {DO: drain, MEMBER: "{{ .Provider.Name }}"}}
    resume: {run: member.pl, env: {DO: resume, MEMBER: "{{ .Provider.Name }}"}}

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [haproxy]
    leave:
      - remove_packages: [haproxy]
  - name: active
    needs: [upstream]
    serves: [mysql]
    enter:
      - {file: /etc/haproxy/haproxy.cfg, template: haproxy.cfg, reload: haproxy}
      - service: haproxy
    leave:
      - {service: haproxy, state: stopped}
    check: {http: /running, port: 3308}
