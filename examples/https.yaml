# Two sites behind one front. The certificate is from the deployment's private authority, which
# "lipari secret secure https.authority" prints. docs/catalog/https.md shows how to use Let's Encrypt.
name: secure
target: local
services:
  https: {}
  varnish: {use: {backend: blog}}
  blog:
    component: wordpress
    domain: blog.localhost
    set: {title: My blog}
  shop:
    component: wordpress
    domain: shop.localhost
    set: {title: My shop}
