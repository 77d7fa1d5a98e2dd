#!/bin/sh
# Stops the UNIT that mounts FOLDER, and leaves a copy of the files in its place, for an application
# that goes on alone. The server keeps its own.
set -eu

copy_back() {
	parent=$(mktemp -d)
	mount --bind --make-private "$(dirname "$FOLDER")" "$parent"
	trap 'umount "$parent" && rmdir "$parent"' EXIT
	echo "waiting for the files in $FOLDER to be copied from the file server"
	rsync --recursive --links --times --fsync --owner --group --chown "$OWNER:$GROUP" "$FOLDER/" "$parent/$(basename "$FOLDER")/"
}

if systemctl --quiet is-active "$UNIT"; then
	if timeout -s KILL 20 stat --file-system "$FOLDER" >/dev/null; then
		copy_back
	else
		echo "the file server does not answer, so the files of $FOLDER stay only there"
	fi
fi

if [ -e "/etc/systemd/system/$UNIT" ]; then
	systemctl --quiet disable --now "$UNIT"
fi
mountpoint -q "$FOLDER" || install -d -m 0755 -o "$OWNER" -g "$GROUP" "$FOLDER"
