#!/bin/sh
# Opens the volume to exactly the servers in /etc/gluster-servers, and each of its folders to the
# clients in /etc/gluster-clients, where a file holds one line: FOLDER ADDRESS UID GID.
# A server must be listed before its copy is added, or Gluster garbles the list by adding it.
set -eu

exec 9>/run/gluster-allow.lock
flock 9

# The form is /(ADDRESS|ADDRESS),/FOLDER(ADDRESS|ADDRESS).
allowed="/(127.0.0.1|$(paste -sd'|' /etc/gluster-servers))"$(find /etc/gluster-clients -type f ! -name '.*' -exec cat {} + | sort -u | awk '
	$1 "" != name { printf "%s,/%s(%s", end, $1, $2; name = $1 ""; end = ")"; next }
	{ printf "|%s", $2 }
	END { printf "%s", end }')

for _ in $(seq 30); do
	if gluster volume info shared | grep -qxF "auth.allow: $allowed" || gluster --mode=script volume set shared auth.allow "$allowed"; then
		exit 0
	fi
	echo "waiting for the pool to finish another change"
	sleep 2
done
exit 1
