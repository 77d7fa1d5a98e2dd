name: app
summary: An application
systems: [debian-12, debian-13]
resources: {cpu: 0.5, memory: 512MiB}
variables:
  greeting: {default: hello}
  token: {type: secret, generate: true, login: true}
provides:
  page: {listen: 8080, scheme: http}
requires:
  database: {port: sql, default: db}
states:
  - name: active
    needs: [database]
    serves: [page]
    enter:
      - {file: /etc/app.conf, template: app.conf}
      - {run: run.sh, env: {WHAT: "{{ .Var.greeting }} from {{ .Use.database.host }}", TOKEN: "{{ .Var.token }}"}}
    leave: [{run: run.sh, env: {WHAT: stop}}]
    check: {service: app}
