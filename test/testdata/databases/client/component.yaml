summary: Leaves a command for each of its databases, as an application would be given their addresses
systems: [debian-12, debian-13]
resources: {cpu: 0.05, memory: 32MiB}
requires:
  mysql: {optional: true, send: {name: shop_1, user: shop}}
  mysql_reader: {port: mysql-reader, optional: true}
  postgresql: {optional: true, send: {name: Shop-1, user: "{{ .Self.Service }}"}}
  postgresql_reader: {port: postgresql-reader, optional: true}
  redis: {optional: true}
  memcached: {optional: true}
replicas: {per_machine: 4}
states:
  - name: installed
    cacheable: true
    enter: {packages: [mariadb-client, postgresql-client, redis-tools]}
  - name: active
    needs: [mysql, mysql_reader, postgresql, postgresql_reader, redis, memcached]
    enter: {file: "/usr/local/bin/{{ .Self.Service }}", template: client.txt, format: shell, mode: "0700"}
    leave: {remove: "/usr/local/bin/{{ .Self.Service }}"}
