#!/bin/sh
# Debian's PHP packages can bring Apache along, which would race for port 80 at each boot. One that
# serves more than its welcome page is somebody's, and is left alone.
set -eu

if [ -e /lib/systemd/system/apache2.service ] && [ -z "$(find /etc/apache2/sites-enabled -mindepth 1 ! -name 000-default.conf)" ] &&
	grep -qx 'Listen 80' /etc/apache2/ports.conf; then
	systemctl --quiet disable --now apache2.service
fi
