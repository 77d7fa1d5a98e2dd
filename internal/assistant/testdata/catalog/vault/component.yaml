name: vault
summary: Makes a secret of its own, and reads its peers' outputs
data: [/var/lib/vault]
variables:
  key: {type: secret, generate: true}
  label: {type: name, default: a}
peers: {state: active}
states:
  - name: prepared
    enter: [{run: run.sh, env: {WHAT: prepare}, outputs: [mode], secret_outputs: [token]}]
  - name: active
    enter:
      - {file: "/etc/vault-{{ .Var.label }}.conf", template: vault.conf}
      - {run: run.sh, env: {WHAT: "serve {{ .Var.label }}", TOKEN: "{{ .Out.token }}"}}
    leave: [{run: run.sh, env: {WHAT: close}}]
