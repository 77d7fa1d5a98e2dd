# The smallest WordPress site. Lipari adds Apache and MariaDB, and fits all three on one machine.
#
#   lipari up examples/blog.yaml
#   lipari secret blog wordpress.admin_password    # to sign in as "admin"
version: 1
name: blog
target: local
services:
  wordpress:
    set:
      title: My blog
