# Write nginx-balancer in place of haproxy-balancer to use nginx.
name: balanced
domain: blog.localhost
target: local
services:
  haproxy-balancer: {}
  wordpress: {replicas: 2}
