#!/bin/sh
# Removes the program and its secrets. Its data and its user stay.
set -eu

systemctl stop 'app@*' 'app-once@*'
rm -rf /opt/app /etc/lipari-app /var/cache/app /usr/local/lib/lipari-app /usr/local/bin/app-run \
	/etc/systemd/system/app@.service /etc/systemd/system/app@.service.d \
	/etc/systemd/system/app-once@.service /etc/systemd/system/app-once@.service.d
systemctl daemon-reload
