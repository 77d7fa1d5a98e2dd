provides:
  records:
    listen: 5000
    via: relay
    accepts: {name: {type: name}, tables: {type: list}}
    returns: {host: "{{ .Self.Address }}"}
    bind: [{directory: "/srv/{{ .Client.Values.name }}"}]
states:
  - {name: active, serves: records}
