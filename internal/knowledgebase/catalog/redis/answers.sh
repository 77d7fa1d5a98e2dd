#!/bin/sh
# Passes if the server takes the password at ADDRESS, and can write to its disk.
set -eu

state=$(redis-cli -e -h "$ADDRESS" INFO persistence | tr -d '\r')
for wanted in loading:0 aof_enabled:1 aof_last_write_status:ok; do
	if ! echo "$state" | grep -qx "$wanted"; then
		echo "Redis is not ready: $(echo "$state" | grep "^${wanted%:*}:" || echo "it does not answer to its password")" >&2
		exit 1
	fi
done
