summary: Says that it is there
resources: {cpu: 0.5, memory: 1GiB, disk: 1GiB}
variables:
  message: {help: What it says.}
provides:
  http: {listen: 8080, scheme: http}
states:
  - name: active
    serves: [http]
    enter:
      - {file: /etc/beacon, template: beacon.txt}
