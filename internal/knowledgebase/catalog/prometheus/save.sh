#!/bin/sh
# Prints a tar archive of a snapshot, which has all that was recorded until now and does not change.
set -eu
snapshots=/var/lib/prometheus/metrics2/snapshots

answer=$(printf 'Authorization: Basic %s\n' "$(printf %s:%s "$USER_NAME" "$PASSWORD" | base64 -w 0)" |
	curl --silent --show-error --fail --noproxy '*' --cacert /etc/prometheus/lipari/certificate.pem \
		--header @- --request POST https://127.0.0.1:9090/api/v1/admin/tsdb/snapshot)
name=$(echo "$answer" | sed -n 's/.*"name":"\([0-9A-Za-z-]*\)".*/\1/p')
if [ -z "$name" ]; then
	echo "Prometheus took no snapshot: $answer" >&2
	exit 1
fi
trap 'rm -rf "${snapshots:?}/$name"' EXIT
trap 'exit 1' TERM PIPE
# A snapshot that a killed backup left would hold its blocks past their retention.
find "$snapshots" -mindepth 1 -maxdepth 1 -mtime +1 -exec rm -rf {} +
tar --create --file - --directory "$snapshots/$name" .
