#!/bin/sh
# Written by Lipari. Debian's varnishreload gives up after five seconds, which a busy machine can
# take to compile the rules.
set -eu

admin() { varnishadm -t 80 "$@"; }

name=site_$(date +%s%N)
admin vcl.load "$name" /etc/varnish/site.vcl
admin vcl.use "$name"
for old in $(admin vcl.list | awk '$1 == "available" { print $5 }'); do
	admin vcl.discard "$old"
done
