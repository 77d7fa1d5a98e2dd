# A site behind a cache, with Prometheus reading an exporter on every machine.
version: 1
name: monitored
target: local
services:
  varnish: {}
  wordpress: {}
  prometheus:
    set: {retention_days: 30}
