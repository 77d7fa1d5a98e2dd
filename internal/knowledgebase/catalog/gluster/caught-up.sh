#!/bin/sh
# Says whether the other servers have all that this one has, and every client uses this copy. Like
# the check, it asks no other server.
set -eu

# Each file that another copy lacks has an entry here, beside the one that they are all links to.
behind=$(find /srv/gluster/brick/.glusterfs/indices/xattrop -type f ! -name 'xattrop-*' 2>/dev/null | wc -l)
if [ "$behind" -gt 0 ]; then
	echo "files that are yet to be copied to another server: $behind"
	exit 1
fi

connections=$(ss --no-header --tcp --numeric state established '( sport >= :49152 and sport <= :49155 )')
for client in $(find /etc/gluster-clients -type f ! -name '.*' -exec cat {} + | cut -d' ' -f2 | sort -u); do
	if ! echo "$connections" | awk '{ print $4 }' | grep -qF "$client:"; then
		echo "the client at $client is not using this copy"
		exit 1
	fi
done
echo "no file is waiting to be copied"
