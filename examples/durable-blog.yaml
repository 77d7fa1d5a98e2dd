# A WordPress site whose posts and uploads outlive its machines, and which "lipari down" does not remove.
#
#   lipari up examples/durable-blog.yaml
#
# To remove it, delete the line "protect: true", run "lipari up" again, and then "lipari down durable-blog".
version: 1
name: durable-blog
target: local
protect: true
services:
  wordpress:
    volume: 5GiB
    set:
      title: My blog
  mariadb:
    volume: 10GiB
    resources: {memory: 1GiB}
    set:
      buffer_pool: 512MiB
placement:
  apart: [wordpress, mariadb]
