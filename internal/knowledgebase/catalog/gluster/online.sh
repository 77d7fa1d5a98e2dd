#!/bin/sh
# Passes if this server's copy of the volume is being served. It asks no other server, as a query of
# the pool takes a lock that the checks of the other replicas would fight for.
set -eu

pid=$(cat "/run/gluster/vols/shared/$ADDRESS-srv-gluster-brick.pid")
if ! ss --no-header --listening --tcp --processes | grep -qF "\"glusterfsd\",pid=$pid,"; then
	echo "this server's copy of the volume is not online" >&2
	exit 1
fi
