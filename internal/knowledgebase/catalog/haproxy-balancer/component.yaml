name: haproxy-balancer
title: HAProxy balancer
summary: Spreads visitors over the healthy replicas of one or more sites
description: >-
  Passes each request to the healthy replica that has the least to do, and tells sites apart by
  their domains. It keeps no pages. Uploads of any size and WebSockets pass through.
systems: [debian-12, debian-13]
resources: {cpu: 0.1, memory: 128MiB, disk: 256MiB}
replicas:
  default: 1
  help: One serves thousands of requests a second. Each further one has an address of its own.

variables:
  answer_seconds:
    type: int
    default: 300
    min: 1
    max: 86400
    help: How long a site may stay silent before a request fails.

provides:
  http:
    listen: 80
    scheme: http
    returns:
      host: "{{ .Self.Address }}"
      port: 80
      health_path: /.balancer-health

requires:
  backend:
    port: http
    all: true
    by_name: true
    default: wordpress
    ask: Which site goes behind the balancer?
    help: Visitors reach the balancer, which passes each request to a healthy replica of this site.
    drain:
      run: shared/haproxy-control.sh
      env: {DO: drain, POOL: "{{ .Provider.Service }}", MEMBER: "{{ .Provider.Name }}"}
    resume:
      run: shared/haproxy-control.sh
      env: {DO: resume, POOL: "{{ .Provider.Service }}", MEMBER: "{{ .Provider.Name }}"}

snippets:
  sections:
    help: Whole sections for HAProxy, such as a further "global" or a "listen stats".
    file: /etc/haproxy/snippet.d/snippet.cfg
    check: haproxy -c -f /etc/haproxy/haproxy.cfg -f /etc/haproxy/front.cfg -f /etc/haproxy/snippet.d
    reload: haproxy

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [haproxy, socat]
    leave:
      - remove_packages: [haproxy]
  - name: active
    needs: [backend]
    serves: [http]
    enter:
      - {file: /usr/local/sbin/haproxy-control, source: shared/haproxy-control.sh, mode: "0755"}
      - directory: /etc/haproxy/snippet.d
      - {file: /etc/haproxy/haproxy.cfg, template: shared/haproxy-pools.cfg, format: shell, reload: haproxy}
      - {file: /etc/haproxy/sites.map, template: shared/haproxy-sites.map, reload: haproxy}
      - {file: /etc/haproxy/front.cfg, template: front.cfg, reload: haproxy}
      - {file: /etc/systemd/system/haproxy.service.d/front.conf, source: shared/haproxy-front.service, restart: haproxy}
      - service: haproxy
    leave:
      - {service: haproxy, state: stopped}
      - remove: /etc/systemd/system/haproxy.service.d/front.conf
      - remove: /etc/haproxy/front.cfg
      - remove: /etc/haproxy/sites.map
      - remove: /usr/local/sbin/haproxy-control
    check: {http: /.balancer-health}
