#!/bin/sh
# Gives the requests that are being answered up to a minute to end.
set -eu

# The kernel's tables give the port in hexadecimal, and 01 for a connection that is open.
busy() {
	cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | awk '$2 ~ /:0050$/ && $4 == "01" { found = 1 } END { exit !found }'
}

echo "waiting for requests to end"
# One may already be on its way here.
sleep 0.2
deadline=$(($(date +%s) + 60))
while busy && [ "$(date +%s)" -lt "$deadline" ]; do
	sleep 0.1
done
