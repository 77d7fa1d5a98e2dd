#!/bin/sh
# Replaces all the keys with those of the RDB file on standard input, which is checked first.
set -eu

cd /var/lib/redis/appendonlydir
trap 'rm -f restore.rdb restore.manifest' EXIT
cat >restore.rdb
if ! report=$(redis-check-rdb restore.rdb 2>&1); then
	echo "$report" | grep -A1 -m1 ERROR >&2 || true
	echo "this Redis cannot read the backup, which may be of a newer version; nothing has changed" >&2
	exit 1
fi

# The manifest names the files that the server reads, so replacing it is the one step that counts.
trap 'rm -f restore.rdb restore.manifest; systemctl start redis-server' EXIT
systemctl stop redis-server
next=$(($(awk '$4 > last { last = $4 } END { print last + 0 }' appendonly.aof.manifest) + 1))
base=appendonly.aof.$next.base.rdb
mv restore.rdb "$base"
: >"appendonly.aof.$next.incr.aof"
printf 'file %s seq %s type %s\n' "$base" "$next" b "appendonly.aof.$next.incr.aof" "$next" i >restore.manifest
chown -R redis:redis .
sync --file-system .
mv restore.manifest appendonly.aof.manifest
sync --file-system .
find . -name 'appendonly.aof.[0-9]*' ! -name "appendonly.aof.$next.*" -delete
systemctl start redis-server
