#!/bin/sh
# Opens each folder of the volume to exactly the clients in /etc/gluster-clients, where a file holds
# one line: FOLDER ADDRESS UID GID.
set -eu

clients=$(find /etc/gluster-clients -type f ! -name '.*' -exec cat {} + | sort -u)

volume=$(mktemp -d)
mount -t glusterfs 127.0.0.1:/shared "$volume"
trap 'umount "$volume" && rmdir "$volume"' EXIT
echo "$clients" | while read -r name _ uid gid; do
	[ -z "$name" ] || install -d -m 0755 -o "$uid" -g "$gid" "$volume/$name"
done

# The form is /FOLDER(ADDRESS|ADDRESS),/FOLDER(ADDRESS).
allowed=$(echo "$clients" | awk '
	NF { list[$1] = list[$1] "|" $2 }
	END {
		printf "/(127.0.0.1)"
		for (name in list) printf ",/%s(%s)", name, substr(list[name], 2)
	}')

for _ in $(seq 30); do
	gluster --mode=script volume set shared auth.allow "$allowed" && exit 0
	echo "waiting for the pool to finish another change"
	sleep 2
done
exit 1
