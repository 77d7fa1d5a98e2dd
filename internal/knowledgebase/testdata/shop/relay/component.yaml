provides:
  records: {adapts: upstream, returns: {host: 127.0.0.1}}
requires:
  upstream: {port: records, all: true}
states:
  - {name: active, needs: upstream, serves: records}
