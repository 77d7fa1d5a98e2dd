# A site under its own name, on AWS. It gets an Elastic IP. Lipari writes the DNS records if the account
# has the hosted zone, and otherwise prints them and waits.
version: 1
name: named
target:
  aws: {region: eu-west-1}
domain: [example.com, www.example.com]
dns: {wait: 30m}
services:
  varnish: {}
  wordpress: {}
