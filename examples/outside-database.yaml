# WordPress on a database that someone else runs. Lipari asks for the values that are left out here.
#
#   lipari up examples/outside-database.yaml
version: 1
name: outside-database
target: local
services:
  db:
    outside: mysql
    set: {name: blog, user: blog}
  wordpress:
    use: {database: db}
