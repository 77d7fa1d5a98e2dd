#!/bin/sh
# Prints all the keys as they are at one moment, as an RDB file.
set -eu

copy=$(mktemp --tmpdir=/var/tmp)
exec 3<>"$copy"
rm "$copy"
redis-cli -e -h "$ADDRESS" --rdb /dev/fd/3 >&2
cat /dev/fd/3
