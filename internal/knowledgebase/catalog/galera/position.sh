#!/bin/sh
# Gives as rank the number of the last write that this member holds, or -1 if it has never been in
# the cluster. The server is stopped first, so that the number stays true.
set -eu

state=/var/lib/mysql/grastate.dat
rank=-1

if [ -f "$state" ]; then
	echo "waiting for the server to stop and find its last write"
	# After a power cut the server waits for its old peers, and until they come it ignores a stop.
	if ! systemctl --quiet is-active mariadb; then
		systemctl stop --no-block mariadb
		systemctl kill --signal KILL mariadb 2>/dev/null || true
	fi
	systemctl stop mariadb
	rank=$(sed -n 's/^seqno: *//p' "$state")
	# After a crash, only the storage engine knows.
	if [ "${rank:--1}" -lt 0 ]; then
		position=$(galera_recovery)
		rank=$(echo "$position" | sed -n 's/^--wsrep_start_position=[^:]*:\(-\{0,1\}[0-9]*\).*/\1/p')
	fi
fi

if [ -z "$rank" ]; then
	echo "cannot tell this member's last write; see what galera_recovery prints on its machine" >&2
	exit 1
fi
echo "rank=$rank" >>"$LIPARI_OUTPUT"
