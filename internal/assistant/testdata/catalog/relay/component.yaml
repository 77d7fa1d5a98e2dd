name: relay
summary: Reaches a ring
provides:
  sql: {adapts: far, returns: {host: localhost}}
requires:
  far: {port: sql}
states:
  - name: active
    needs: [far]
    serves: [sql]
    enter: [{run: run.sh, env: {WHAT: "relay to {{ len .Providers.far }}"}}]
