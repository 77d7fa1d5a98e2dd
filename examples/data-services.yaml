# PostgreSQL with a streaming replica, Redis and memcached. Add the application that requires them.
#
#   lipari up examples/data-services.yaml
version: 1
name: data-services
target: local
services:
  postgresql: {}
  postgresql-replica: {}
  redis:
    set: {memory: 64MiB}
  memcached: {}
