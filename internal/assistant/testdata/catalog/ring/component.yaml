name: ring
summary: A replicated database
systems: [debian-12, debian-13]
resources: {cpu: 0.5, memory: 512MiB}
replicas: {default: 3, quorum: true}
listens: [7010]
data: [/var/lib/ring]
peers: {state: active, rank: {run: run.sh, env: {WHAT: rank}}}
provides:
  sql:
    via: relay
    listen: [7000, 7001]
    accepts: {user: {type: name, default: u}, password: {type: secret, generate: true}}
    bind: [{if: .Self.First, run: run.sh, env: {WHAT: "grant {{ .Client.Name }}", PASSWORD: "{{ .Client.Values.password }}"}}]
    unbind: [{if: .Self.First, run: run.sh, env: {WHAT: "revoke {{ .Client.Name }}", USER: "{{ .Client.Values.user }}"}}]
    returns: {host: "{{ .Self.Address }}"}
states:
  - name: installed
    enter: [{packages: [ring]}]
  - name: active
    serves: [sql]
    enter:
      - {if: .Self.Founder, run: run.sh, env: {WHAT: found}}
      - {run: run.sh, env: {WHAT: "join {{ len .Peers }}", PEERS: "{{ addresses .Peers }}"}}
    leave: [{run: run.sh, env: {WHAT: leave}}]
    check: {service: ring}
