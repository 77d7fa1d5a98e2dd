# WordPress on a MariaDB primary, with a read-only replica on a second machine that can take its place.
#
#   lipari up examples/replicated-blog.yaml
#   lipari status replicated-blog    # shows how far the replica is behind
version: 1
name: replicated-blog
target: local
services:
  wordpress:
    use: {database: mariadb-primary}
  mariadb-primary: {}
  mariadb-replica: {}
