name: prometheus
title: Prometheus
summary: Records the figures of every machine, and answers queries about them
description: >-
  Puts a node exporter on each machine of the deployment and reads them all, as machines come and go.
  Its pages and its API take a password, over HTTPS with a certificate that it signs itself.
systems: [debian-12, debian-13]
resources: {cpu: 0.25, memory: 384MiB, disk: 4GiB}
data: [/var/lib/prometheus/metrics2]
replicas:
  default: 1
  help: Each replica records everything by itself, at an address of its own.
peers: {state: active}

variables:
  user:
    type: name
    default: admin
    login: true
    help: The name with which you sign in.
  password:
    type: secret
    generate: true
    login: true
    min: 8
    max: 72
    help: The password with which you sign in.
  retention_days:
    type: int
    default: 15
    min: 1
    max: 3650
    help: For how many days figures are kept.
  retention_size:
    type: size
    default: 2GiB
    min: 256MiB
    help: How much disk the figures may take. The oldest go first.
  scrape_seconds:
    type: int
    default: 15
    min: 1
    max: 120
    help: How often each machine is measured.

provides:
  prometheus:
    listen: 9090
    scheme: https
    returns:
      host: "{{ .Self.Address }}"
      port: 9090
      user: "{{ .Var.user }}"
      password: "{{ .Var.password }}"

requires:
  machines:
    port: machine-metrics
    all: true
    default: node-exporter

backup:
  metrics:
    save: {run: save.sh, env: {USER_NAME: "{{ .Var.user }}", PASSWORD: "{{ .Var.password }}"}}
    load: {run: load.sh}
    every_replica: true

operations:
  certificate:
    summary: Print the server's certificate and its fingerprint
    actions: {run: show-certificate.sh}

states:
  - name: installed
    cacheable: true
    timeout: 20m
    enter:
      - packages: [prometheus, curl, openssl]
    leave:
      - remove_packages: [prometheus]
  - name: active
    needs: [machines]
    serves: [prometheus]
    enter:
      - {directory: /etc/prometheus/lipari, mode: "0750", group: prometheus}
      - {directory: /var/lib/prometheus/metrics2, mode: "0750", owner: prometheus, group: prometheus}
      - run: certificate.sh
        env: {HOST: "{{ .Site.Host }}", ADDRESSES: "{{ .Self.Address }} {{ .Self.PublicAddress }}"}
      - run: shared/prometheus-user.sh
        env:
          FILE: /etc/prometheus/lipari/web.yml
          USER_NAME: "{{ .Var.user }}"
          PASSWORD: "{{ .Var.password }}"
          SETTINGS: "tls_server_config: {cert_file: certificate.pem, key_file: key.pem}"
      - {file: /etc/prometheus/lipari/exporter-password, template: exporter-password, format: data, mode: "0640", group: prometheus}
      # Prometheus watches this file, so machines come and go without a reload.
      - {file: /etc/prometheus/lipari/machines.yml, template: machines.yml}
      - {file: /etc/prometheus/lipari/prometheus.yml, template: prometheus.yml, reload: prometheus}
      - {file: /etc/systemd/system/prometheus.service.d/lipari.conf, template: override.service, restart: prometheus}
      - service: prometheus
    leave:
      - {service: prometheus, state: stopped}
      - remove: /etc/systemd/system/prometheus.service.d/lipari.conf
      - run: forget.sh
    check:
      run: shared/prometheus-answers.sh
      env:
        URL: https://127.0.0.1:9090/-/ready
        CERTIFICATE: /etc/prometheus/lipari/certificate.pem
        USER_NAME: "{{ .Var.user }}"
        PASSWORD: "{{ .Var.password }}"
