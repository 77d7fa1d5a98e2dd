#!/bin/sh
# The service is neither enabled nor restarted: a restart would cancel the runs that it has.
set -eu

getent passwd lipari >/dev/null ||
	useradd --system --user-group --home-dir /var/lib/lipari --shell /usr/sbin/nologin lipari
install -d -o lipari -g lipari -m 0700 /var/lib/lipari
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
fi
