name: probe
summary: Runs on every machine
resources: {memory: 64MiB}
everywhere: true
states:
  - name: active
    enter: [{run: run.sh, env: {WHAT: probe}}]
