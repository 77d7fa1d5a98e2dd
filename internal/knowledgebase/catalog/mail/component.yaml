name: mail
title: Mail relay
summary: Sends a site's mail through your SMTP server
description: >-
  Postfix, on the machine of the site that uses it. It takes mail from /usr/sbin/sendmail and from
  port 25 of the loopback address, and hands all of it to your provider's SMTP server. Mail waits
  in a queue while that server is away. The site never sees the password.
systems: [debian-12, debian-13]
resources: {cpu: 0.05, memory: 32MiB, disk: 256MiB}
listens: [25]

variables:
  host:
    type: host
    ask: Which SMTP server sends the mail?
    help: Your mail provider names it, such as smtp.example.org.
  port:
    type: int
    default: 587
    min: 1
    max: 65535
    help: The server's port. On 465 and 2465 TLS starts at once, and on any other with STARTTLS.
  from:
    type: email
    ask: Which address does the mail come from?
    help: One that the SMTP server lets you send from.
  user:
    default: ""
    pattern: '[^:\s]*'
    help: The account at the SMTP server, if it wants one.
  password:
    type: secret
    default: no-password-given
    help: The password of that account.
  tls:
    choices: [verified, unverified, none]
    default: verified
    help: >-
      "verified" sends only to a server whose certificate is valid for its name. "unverified" encrypts
      but takes any certificate. "none" sends in the clear, the password too.
  authority:
    type: lines
    default: ""
    help: The certificate, in PEM, of a private authority to trust in place of the public ones.

provides:
  sendmail:
    returns:
      from: "{{ .Var.from }}"

operations:
  queue:
    summary: List the mail that waits, and why
    actions: {run: queue.sh, env: {DO: list}}
  flush:
    summary: Try now to send the mail that waits
    actions: {run: queue.sh, env: {DO: flush}}

logs: {units: [postfix, "postfix@*"]}

states:
  - name: installed
    cacheable: true
    unique: [/etc/ssl/private/ssl-cert-snakeoil.key, /etc/ssl/certs/ssl-cert-snakeoil.pem]
    enter:
      - packages: [postfix, libsasl2-modules, ca-certificates]
    leave:
      - remove_packages: [postfix]
  - name: active
    serves: [sendmail]
    enter:
      - {file: /etc/postfix/relay-account, template: account.txt, format: data, mode: "0600", reload: postfix}
      - {file: /etc/postfix/relay-authority.pem, template: authority.txt, format: data, reload: postfix, if: .Var.authority}
      - {file: /etc/postfix/relay-refusals, source: refusals.txt, reload: postfix}
      - {file: /etc/postfix/master.cf, source: master.cf, restart: postfix}
      - {file: /etc/postfix/main.cf, template: main.cf, format: data, restart: postfix}
      - {run: start.sh, env: {INCOMPLETE: '{{ and (ne .Var.user "") (eq .Var.password "no-password-given") }}'}}
    leave:
      - {service: postfix, state: stopped}
      - remove: /etc/postfix/relay-account
      - remove: /etc/postfix/relay-refusals
      - remove: /etc/postfix/relay-authority.pem
    check:
      - tcp: 25
    readings:
      mail: {run: queue.sh, env: {DO: report}}
