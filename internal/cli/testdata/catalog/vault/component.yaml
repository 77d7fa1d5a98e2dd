name: vault
summary: Keeps things under a key that only its owner knows
systems: [debian-12]
resources: {cpu: 0.1, memory: 64MiB, disk: 1GiB}
data: [/var/lib/vault]
variables:
  key: {type: secret, ask: "What is the vault's key?"}
provides:
  safe: {listen: 8200}
states:
  - name: active
    serves: [safe]
    enter: [{directory: /var/lib/vault}]
