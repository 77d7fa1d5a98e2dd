name: relay
summary: Reaches a ring
systems: [debian-12, debian-13]
provides:
  sql: {adapts: far, returns: {host: localhost}}
requires:
  far:
    port: sql
    drain: {run: run.sh, env: {WHAT: "avoid {{ .Provider.Name }}"}}
    resume: {run: run.sh, env: {WHAT: "use {{ .Provider.Name }}"}}
states:
  - name: active
    needs: [far]
    serves: [sql]
    enter: [{run: run.sh, env: {WHAT: "relay to {{ len .Providers.far }}"}}]
