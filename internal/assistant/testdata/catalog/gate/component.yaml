name: gate
summary: A balancer that needs a licence
variables:
  owner: {ask: Who owns the licence?}
  licence: {type: secret, ask: What is the licence key?}
provides:
  entrance: {listen: 80, scheme: http}
requires:
  pages:
    port: page
    all: true
    changed: {run: run.sh, env: {WHAT: "now {{ len .Providers.pages }} pages"}}
    drain: {run: run.sh, env: {WHAT: "avoid {{ .Provider.Name }}"}}
    resume: {run: run.sh, env: {WHAT: "use {{ .Provider.Name }}"}}
states:
  - name: active
    needs: [pages]
    serves: [entrance]
    enter: [{run: run.sh, env: {WHAT: open, OWNER: "{{ .Var.owner }}", LICENCE: "{{ .Var.licence }}"}}]
