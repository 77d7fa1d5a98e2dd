name: mirror
summary: A site that says what it was asked, for tests of what stands in front
systems: [debian-12, debian-13]
resources: {cpu: 0.05, memory: 32MiB}
variables:
  release: {type: int, default: 1}
provides:
  http:
    listen: 8080
    scheme: http
    returns: {host: "{{ .Self.Address }}", port: 8080, health_path: "/health?deep=1"}
states:
  - name: active
    serves: [http]
    enter:
      - {file: /usr/local/bin/mirror, source: mirror.pl, mode: "0755", restart: mirror}
      - {file: /etc/systemd/system/mirror.service, template: mirror.service, restart: mirror}
      - service: mirror
    leave:
      - {service: mirror, state: stopped}
    check: {http: /health, port: 8080}
