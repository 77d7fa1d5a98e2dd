name: https
title: HTTPS
summary: Encrypts the visits to one or more sites, and renews its certificate
description: >-
  Answers on port 443, and sends visitors of port 80 there. It passes each request to a healthy
  replica of the site with that domain. The certificate comes from an ACME authority such as Let's
  Encrypt, from you, or by default from the deployment's private authority.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 256MiB, disk: 512MiB}
replicas:
  default: 1
  help: One serves thousands of requests a second. Each further one has an address of its own.

variables:
  acme:
    type: bool
    default: false
    ask: Does the certificate come from Let's Encrypt?
    help: Whether to get the certificate from an ACME authority, which must reach port 80 under every domain. Browsers do not trust the private one.
  acme_accept_terms:
    type: bool
    default: false
    ask: Do you accept its terms of service?
    help: Whether you accept the ACME authority's terms of service. Let's Encrypt's are at https://letsencrypt.org/repository/.
  acme_email:
    default: ""
    pattern: '([A-Za-z0-9._+-]+@[A-Za-z0-9.-]+)?'
    form: an email address such as name@example.org
    ask: At which address can it write to you?
    help: Where the ACME authority can write to you.
  acme_directory:
    default: https://acme-v02.api.letsencrypt.org/directory
    pattern: 'https://[A-Za-z0-9.-]+(:[0-9]+)?/\S*'
    form: a URL that starts with https:// and has a path
    help: The URL of the ACME authority's directory.
  acme_directory_authority:
    pem: authority
    default: ""
    help: The certificate by which to trust that URL, if the system does not.
  acme_account_key:
    pem: key
    generate: true
    help: The P-256 key of the ACME account, which all replicas share.
  private_key:
    pem: key
    default: ""
    help: The key of your own certificate.
  certificate:
    pem: certificate
    key: private_key
    default: ""
    help: Your own certificate for all the domains, with its chain in any order.
  authority_key:
    pem: key
    generate: true
    help: The key of the private authority.
  authority:
    pem: authority
    key: authority_key
    generate: true
    help: The certificate of the private authority, for visitors to trust.
  hsts_seconds:
    type: int
    default: 0
    min: 0
    help: How long browsers are told to refuse plain HTTP for a name. This cannot be taken back, so it is off at 0.
  answer_seconds:
    type: int
    default: 300
    min: 1
    max: 86400
    help: How long a site may stay silent before a request fails.

refuse:
  - if: and .Var.acme .Var.certificate
    because: has a certificate of your own, and is also to get one by ACME
    remedy: keep either "certificate" or "acme"
  - if: and (or .Var.acme .Var.certificate) (not .Site.Domains)
    because: needs a domain for its certificate
    remedy: 'add a line such as "domain: blog.example.com"'
  - if: and .Var.acme (not .Var.acme_accept_terms)
    because: can use an ACME authority only if you accept its terms
    remedy: 'read them (https://letsencrypt.org/repository/ by default), and set "acme_accept_terms: true"'
  - if: and .Var.acme (not .Var.acme_email)
    because: needs an address at which the ACME authority can write to you
    remedy: set "acme_email"
  - if: and (not .Var.acme) (not .Var.certificate) (or .Var.acme_email .Var.acme_accept_terms)
    because: has settings for ACME, but would use its private authority
    remedy: 'set "acme: true", or remove them'
  - if: and .Var.acme (gt .Self.Replicas 5) (eq .Var.acme_directory "https://acme-v02.api.letsencrypt.org/directory")
    because: needs a certificate for each replica, and Let's Encrypt issues five a week for the same names
    remedy: ask for five replicas at most, or give a certificate of your own

provides:
  https:
    listen: [443, 80]
    scheme: https

requires:
  backend:
    port: http
    all: true
    by_name: true
    default: wordpress
    ask: Which site gets HTTPS?
    help: Visitors reach this service, which passes each request to a healthy replica of that site.
    drain:
      run: shared/haproxy-control.sh
      env: {DO: drain, POOL: "{{ .Provider.Service }}", MEMBER: "{{ .Provider.Name }}"}
    resume:
      run: shared/haproxy-control.sh
      env: {DO: resume, POOL: "{{ .Provider.Service }}", MEMBER: "{{ .Provider.Name }}"}

operations:
  renew:
    summary: Get a new certificate now
    actions: {run: certificate.sh, env: {DO: force}}

logs:
  units: [haproxy, https-renew]

# Replicas share an ACME account, whose orders for the same names must not overlap.
peers: {state: certified}

snippets:
  sections:
    help: Whole sections for HAProxy, such as a further "global" or a "listen stats".
    file: /etc/haproxy/snippet.d/snippet.cfg
    state: listening
    check: haproxy -c -f /etc/haproxy/haproxy.cfg -f /etc/haproxy/front.cfg -f /etc/haproxy/snippet.d
    reload: haproxy

states:
  - name: installed
    cacheable: true
    enter:
      - packages: [haproxy, socat, openssl]
    leave:
      - remove_packages: [haproxy]

  # An ACME authority can be asked only once port 80 answers its challenges.
  - name: listening
    needs: [backend]
    enter:
      - {packages: [lego, ca-certificates], if: .Var.acme}
      - {file: /etc/haproxy/certificate.conf, template: settings.conf, format: shell, mode: "0600"}
      - {file: /usr/local/sbin/https-certificate, source: certificate.sh, mode: "0755"}
      - {run: certificate.sh, env: {DO: prepare}, outputs: [thumbprint]}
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
      - {run: certificate.sh, env: {DO: forget}}
      - remove: /usr/local/sbin/https-certificate
      - remove: /etc/haproxy/certificate.conf
      - {remove_packages: [lego], if: .Var.acme}
    check:
      - service: haproxy
      - {run: certificate.sh, env: {DO: prepared}}

  # The settings are the input of this state and the next, so that both run again when they change.
  - name: certified
    needs: [backend]
    enter:
      - run: certificate.sh
        stdin: settings.conf
        format: shell
        env:
          DO: obtain
          # This waits for the DNS records to lead here.
          ADDRESS: "{{ .Site.Address }}"
          # Any replica may get the challenge, so this waits for all of them to listen.
          THUMBPRINTS: "{{ range .Peers }}{{ .Out.thumbprint }} {{ end }}"
        if: .Var.acme

  - name: active
    needs: [backend]
    serves: [https]
    enter:
      - {run: certificate.sh, env: {DO: obtain}, stdin: settings.conf, format: shell}
      - {file: /etc/systemd/system/https-renew.service, source: renew.service}
      - {file: /etc/systemd/system/https-renew.timer, source: renew.timer, restart: https-renew.timer}
      - service: https-renew.timer
    leave:
      - {service: https-renew.timer, state: stopped}
      - {service: https-renew.service, state: stopped}
      - remove: /etc/systemd/system/https-renew.timer
      - remove: /etc/systemd/system/https-renew.service
    check:
      - {run: certificate.sh, env: {DO: served}}
      - service: https-renew.timer
      - http: /.balancer-health
    readings:
      certificate: {run: certificate.sh, env: {DO: report}}
