#!/bin/sh
# /var/lib/lipari stays even after a purge, since it holds the only keys to what is deployed.
set -eu

if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
	systemctl disable --now lipari.service
fi
