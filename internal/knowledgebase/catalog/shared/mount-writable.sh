#!/bin/sh
# Passes if FOLDER is mounted, its server answers, and the application may write there.
set -eu

systemctl --quiet is-active "$UNIT" || { echo "$UNIT is not running" >&2 && exit 1; }
mountpoint "$FOLDER"
stat --file-system "$FOLDER" >/dev/null
setpriv --reuid "$OWNER" --regid "$GROUP" --clear-groups test -w "$FOLDER" ||
	{ echo "user $OWNER cannot write to $FOLDER" >&2 && exit 1; }
