summary: Greets its visitors
resources: {cpu: 0.1, memory: 64MiB, disk: 64MiB}

# A design sets these, and templates see them under .Var.
variables:
  greeting:
    default: Hello
    help: What the front page says.

# A port that no other service requires becomes a public endpoint.
provides:
  http:
    listen: 8080
    scheme: http
    returns: {host: "{{ .Self.Address }}", port: 8080, health_path: /}

# An instance enters these in order, and leaves them in reverse. Each must be safe to enter again.
states:
  - name: installed
    cacheable: true
    enter:
      - packages: [busybox]
    leave:
      - remove_packages: [busybox]
  - name: active
    serves: [http]
    enter:
      - directory: /var/www/NAME
      - {file: /var/www/NAME/index.html, template: index.html}
      - {file: /etc/systemd/system/site-NAME.service, source: server.service, restart: site-NAME}
      - service: site-NAME
    leave:
      - {service: site-NAME, state: stopped}
      - remove: /etc/systemd/system/site-NAME.service
      - remove: /var/www/NAME/index.html
    check: {http: /, port: 8080}
