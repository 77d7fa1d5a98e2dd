name: varnish
title: Varnish
summary: Cache that speeds up a site and spreads visitors over its replicas
description: >-
  Keeps public pages in memory for a short while, and sends other requests to the replicas that are
  healthy. A request that carries a session is never answered from the cache. It forgets every
  page when the site says that its content has changed.
featured: 50
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 1GiB}
logs: {files: [/var/log/varnish/*.log]}
replicas:
  default: 1
  help: One serves thousands of pages a second. Each further one has an address of its own.

variables:
  cache_size:
    type: size
    default: 128MiB
    help: How much memory holds pages.
  cache_seconds:
    type: int
    default: 60
    min: 0
    help: How long a public page is kept, unless the site says otherwise.

provides:
  http:
    listen: 80
    scheme: http
    returns:
      host: "{{ .Self.Address }}"
      port: 80
      health_path: /.varnish-health

requires:
  backend:
    port: http
    all: true
    default: wordpress
    ask: Which site goes behind the cache?
    help: Visitors reach Varnish, which asks this site for the pages that it does not hold.
    drain: {run: backend.sh, env: {DO: drain, BACKEND: "replica_{{ .Provider.Number }}"}}
    resume: {run: backend.sh, env: {DO: resume, BACKEND: "replica_{{ .Provider.Number }}"}}

restore:
  after: {run: purge.sh}

operations:
  purge:
    summary: Forget every cached page
    actions: {run: purge.sh}

snippets:
  vcl:
    help: VCL, such as a "sub vcl_deliver". It runs after Lipari's rules and before Varnish's built-in ones.
    file: /etc/varnish/site.d/snippet.vcl
    check: varnishd -C -j unix,user=vcache -f /etc/varnish/site.vcl >/dev/null 2>&1 || varnishd -C -j unix,user=vcache -f /etc/varnish/site.vcl
    reload: varnish

states:
  - name: installed
    cacheable: true
    # Varnish makes up a secret at each start instead.
    unique: [/etc/varnish/secret]
    timeout: 20m
    enter:
      - packages: [varnish, logrotate]
    leave:
      - remove_packages: [varnish]
  - name: active
    needs: [backend]
    serves: [http]
    enter:
      - {file: /usr/local/sbin/varnish-reload, source: reload.sh, mode: "0755"}
      - {file: /etc/varnish/site.d/empty.vcl, source: empty.vcl}
      - {file: /etc/varnish/site.vcl, template: site.vcl, reload: varnish}
      - {file: /etc/systemd/system/varnish.service.d/site.conf, template: override.service, restart: varnish}
      - service: varnish
      - run: started.sh
      - {file: /etc/systemd/system/varnishncsa.service.d/site.conf, source: log.service, restart: varnishncsa}
      - service: varnishncsa
    leave:
      - {service: varnishncsa, state: stopped}
      - remove: /etc/systemd/system/varnishncsa.service.d/site.conf
      - {service: varnish, state: stopped}
      - remove: /etc/systemd/system/varnish.service.d/site.conf
      - remove: /usr/local/sbin/varnish-reload
      - remove: /etc/varnish/site.vcl
      - remove: /etc/varnish/site.d/empty.vcl
    check:
      - http: /.varnish-health
      - http: /
