#!/bin/sh
# Replaces the recorded figures with the snapshot on standard input. Prometheus goes on until the
# whole archive is unpacked.
set -eu
data=/var/lib/prometheus/metrics2
work=$data/.lipari-restore

as_prometheus() { setpriv --reuid prometheus --regid prometheus --clear-groups "$@"; }

cd /
rm -rf "$work"
trap 'rm -rf "$work"' EXIT
trap 'exit 1' TERM
as_prometheus mkdir "$work"
as_prometheus tar --extract --file - --directory "$work"
cat >/dev/null

trap '' TERM
systemctl stop prometheus
find "$data" -mindepth 1 -maxdepth 1 ! -path "$work" ! -name lost+found -exec rm -rf {} +
find "$work" -mindepth 1 -maxdepth 1 -exec mv --target-directory "$data" {} +
sync --file-system "$data"
systemctl start prometheus
