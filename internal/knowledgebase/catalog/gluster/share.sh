#!/bin/sh
# Makes the volume's folder NAME, for the user OWNER and the group GROUP.
set -eu

volume=$(mktemp -d)
mount -t glusterfs 127.0.0.1:/shared "$volume"
trap 'umount "$volume" && rmdir "$volume"' EXIT
trap 'exit 1' TERM
install -d -m 0755 -o "$OWNER" -g "$GROUP" "$volume/$NAME"
