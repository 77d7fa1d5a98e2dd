name: nginx-balancer
title: nginx balancer
summary: Spreads visitors over the healthy replicas of one or more sites, with nginx
description: >-
  Passes each request to the healthy replica that has the least to do, and tells sites apart by
  their domains. It keeps no pages. Uploads of any size and WebSockets pass through.
systems: [debian-12, debian-13]
resources: {cpu: 0.1, memory: 128MiB, disk: 1GiB}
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
    drain: {run: pools.sh, env: {DO: drain, MEMBER: "{{ .Provider.Name }}"}}
    resume: {run: pools.sh, env: {DO: resume, MEMBER: "{{ .Provider.Name }}"}}

logs:
  units: [nginx, nginx-health]
  files: [/var/log/nginx/*.log]

snippets:
  site:
    help: Directives for the "server" block, such as "add_header X-Frame-Options DENY;".
    file: /etc/nginx/site.d/snippet.conf
    check: nginx -t
    reload: nginx

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [nginx, curl, iproute2, procps, logrotate]
    leave:
      - remove_packages: [nginx]
  - name: active
    needs: [backend]
    serves: [http]
    enter:
      - {file: /etc/nginx/members, template: members.txt, format: shell}
      - {file: /usr/local/sbin/nginx-pools, source: pools.sh, mode: "0755", restart: nginx-health}
      - {run: pools.sh, env: {DO: write}}
      - {file: /etc/nginx/nginx.conf, template: nginx.conf, reload: nginx}
      - {file: /etc/systemd/system/nginx-health.service, source: health.service, restart: nginx-health}
      - service: nginx
      - service: nginx-health
    leave:
      - {service: nginx-health, state: stopped}
      - {service: nginx, state: stopped}
      - remove: /etc/systemd/system/nginx-health.service
      - {run: pools.sh, env: {DO: forget}}
      - remove: /usr/local/sbin/nginx-pools
      - remove: /etc/nginx/members
    check:
      - service: nginx-health
      - http: /.balancer-health
