#!/bin/sh
# Takes BACKEND out of use, or puts it back and waits until the probes find it healthy.
set -eu

health() {
	varnishadm backend.list | awk -v name="$BACKEND" '{ sub(/.*\./, "", $1) } $1 == name { print tolower($4) }'
}

# The rules in use may not name it yet.
[ -n "$(health)" ] || exit 0

if [ "$DO" = drain ]; then
	exec varnishadm backend.set_health "$BACKEND" sick
fi

varnishadm backend.set_health "$BACKEND" auto
echo "waiting for the cache to find $BACKEND healthy"
until [ "$(health)" = healthy ]; do
	sleep 0.2
done
