#!/bin/sh
# DO=drain or DO=resume takes MEMBER of POOL out of use or puts it back. DO=reload reloads the master
# process $1. Each returns once the change is in force.
set -eu

ask() {
	echo "$*" | socat -t 5 - UNIX-CONNECT:/run/haproxy/admin.sock
}

# Prints one field of the member's statistics: the 5th is its sessions, and the 18th its status.
statistic() {
	ask show stat | awk -F, -v pool="$POOL" -v member="$MEMBER" -v n="$1" '$1 == pool && $2 == member { print $n }'
}

worker() {
	ask show info 2>/dev/null | sed -n 's/^Pid: //p'
}

if [ "$DO" = reload ]; then
	old=$(worker)
	kill -USR2 "$1"
	for _ in $(seq 600); do
		new=$(worker)
		if [ -n "$new" ] && [ "$new" != "$old" ]; then
			exit 0
		fi
		sleep 0.1
	done
	echo "HAProxy has not taken up its new configuration" >&2
	exit 1
fi

ask show info >/dev/null
# The configuration in use may not name it yet.
[ -n "$(statistic 18)" ] || exit 0

if [ "$DO" = resume ]; then
	ask set server "$POOL/$MEMBER" state ready >/dev/null
	echo "waiting for the balancer to find $MEMBER healthy"
	until [ "$(statistic 18)" = UP ]; do
		sleep 0.2
	done
	exit 0
fi

ask set server "$POOL/$MEMBER" state drain >/dev/null
echo "waiting for $MEMBER to answer the requests that it has"
deadline=$(($(date +%s) + 60))
while [ "$(statistic 5)" != 0 ] && [ "$(date +%s)" -lt "$deadline" ]; do
	sleep 0.2
done
