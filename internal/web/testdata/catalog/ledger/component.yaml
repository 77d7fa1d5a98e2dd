title: Ledger
summary: Keeps data, and needs values that only its user can give
resources: {cpu: 0.01, memory: 1MiB}
data: [/var/lib/ledger]
variables:
  owner: {type: email, ask: "Who gets the reports?", help: Reports go out each night.}
  key: {type: secret, min: 8, ask: "What is the licence key?"}
  motto: {default: Every penny}
states:
  - name: active
    enter:
      - directory: /var/lib/ledger
