# A primary needs its replica's address before it offers a dump, and the replica needs that dump.
name: db
summary: A database that can be a primary or a replica
resources: {cpu: 0.5, memory: 256MiB}
data: [/var/lib/db]
goal: alone
provides:
  sql:
    listen: 5000
    accepts: {password: {type: secret, generate: true}}
    returns: {host: "{{ .Self.Address }}"}
  replica-address:
    returns: {host: "{{ .Self.Address }}"}
  dump:
    bind: [{run: run.sh, env: {WHAT: dump}, outputs: [position]}]
    returns: {position: "{{ .Out.position }}"}
requires:
  replica: {port: replica-address, default: db}
  source: {port: dump, default: db}
states:
  - name: installed
    enter: [{packages: [db]}]
  - name: alone
    serves: [sql]
    enter: [{run: run.sh, env: {WHAT: alone}}]
    leave: [{run: run.sh, env: {WHAT: not alone}}]
  - name: primary
    from: installed
    needs: [replica]
    serves: [sql, dump]
    enter: [{run: run.sh, env: {WHAT: "allow {{ .Use.replica.host }}"}}]
  - name: announced
    from: installed
    serves: [replica-address]
  - name: replica
    needs: [source]
    serves: [replica-address]
    enter: [{run: run.sh, env: {WHAT: "follow from {{ .Use.source.position }}"}}]
