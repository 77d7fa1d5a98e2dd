#!/bin/sh
# Ranks a server that knows the volume above one that is new.
set -eu

rank=0
[ ! -d /var/lib/glusterd/vols/shared ] || rank=1
echo "rank=$rank" >>"$LIPARI_OUTPUT"
