name: node-exporter
title: Node exporter
summary: Measures every machine for Prometheus
description: >-
  Reports the processor, memory, disks, network and systemd units of each machine in the deployment.
  It listens on the machine's private address, and asks for a password.
systems: [debian-12, debian-13]
resources: {memory: 32MiB, disk: 64MiB}
everywhere: true

variables:
  password:
    type: secret
    generate: true
    max: 72
    help: The password of the user "prometheus", with which the figures are read.

provides:
  machine-metrics:
    listen: 9100
    returns:
      host: "{{ .Self.Address }}"
      port: 9100
      machine: "{{ .Self.Machine }}"
      user: prometheus
      password: "{{ .Var.password }}"

states:
  - name: installed
    cacheable: true
    timeout: 20m
    enter:
      - packages: [prometheus-node-exporter, curl]
    leave:
      - remove_packages: [prometheus-node-exporter]
  - name: active
    serves: [machine-metrics]
    enter:
      - run: shared/prometheus-user.sh
        env: {FILE: /etc/prometheus-node-exporter.yml, USER_NAME: prometheus, PASSWORD: "{{ .Var.password }}"}
      - {file: /etc/systemd/system/prometheus-node-exporter.service.d/lipari.conf, template: override.service, restart: prometheus-node-exporter}
      - service: prometheus-node-exporter
    leave:
      - {service: prometheus-node-exporter, state: stopped}
      - remove: /etc/systemd/system/prometheus-node-exporter.service.d/lipari.conf
      - remove: /etc/prometheus-node-exporter.yml
    check:
      run: shared/prometheus-answers.sh
      env: {URL: "http://{{ .Self.Address }}:9100/", USER_NAME: prometheus, PASSWORD: "{{ .Var.password }}"}
