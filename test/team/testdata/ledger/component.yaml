summary: Writes a line at each of its states, and then waits to be let through
systems: [debian-12, debian-13]
variables:
  password: {type: secret, generate: true}
states:
  - name: first
    enter: [{run: pass.sh, env: {GATE: first, PASSWORD: "{{ .Var.password }}"}}]
  - name: second
    enter: [{run: pass.sh, env: {GATE: second}}]
  - name: active
    enter: [{run: pass.sh, env: {GATE: third}}]
