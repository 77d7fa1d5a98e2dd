#!/bin/sh
# systemd counts Varnish as started before it has compiled its rules, and a reload in between fails.
until varnishadm status 2>/dev/null | grep -q running; do
	systemctl --quiet is-active varnish || exit 0
	sleep 0.1
done
