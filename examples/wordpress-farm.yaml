# A WordPress site that survives the loss of a web or database machine: Varnish in front of two
# WordPress replicas, which share a Galera cluster and a folder on an NFS server. Lipari adds Apache,
# HAProxy and an NFS client beside each replica.
#
#   lipari up examples/wordpress-farm.yaml
#   lipari secret farm wordpress.admin_password    # to sign in as "admin"
version: 1
name: farm
target: local
services:
  varnish: {}
  wordpress:
    replicas: 2
    use: {database: galera, files: nfs-server}
    set:
      title: My blog
  galera: {replicas: 3}
placement:
  apart: [[wordpress, galera], [wordpress, nfs-server]]
  together: [[wordpress, haproxy]]
