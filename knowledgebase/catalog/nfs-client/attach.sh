#!/bin/sh
# Starts the UNIT that mounts FOLDER, and moves the files that the mount hides to the server.
set -eu

if ! systemctl --quiet is-active "$UNIT" && mountpoint -q "$FOLDER"; then
	echo "cannot mount $FOLDER: something else is mounted there; unmount it first" >&2
	exit 1
fi

systemctl --quiet enable "$UNIT"
tries=0
until systemctl start "$UNIT" 2>/dev/null; do
	tries=$((tries + 1))
	if [ "$tries" -eq 30 ]; then
		journalctl --unit "$UNIT" --lines 10 --no-pager --output cat
		echo "cannot mount $FOLDER; the log of $UNIT is above" >&2
		exit 1
	fi
	echo "waiting for the file server to let $FOLDER be mounted"
	sleep 2
done

# A bind mount of the parent shows what is under the mount.
parent=$(mktemp -d)
mount --bind --make-private "$(dirname "$FOLDER")" "$parent"
trap 'umount "$parent" && rmdir "$parent"' EXIT
hidden=$parent/$(basename "$FOLDER")

if [ -n "$(ls -A "$hidden")" ]; then
	echo "waiting for the files in $FOLDER to be copied to the file server"
	setpriv --reuid "$OWNER" --regid "$GROUP" --clear-groups \
		rsync --recursive --links --times --omit-dir-times --update --fsync "$hidden/" "$FOLDER/"
	find "$hidden" -xdev -mindepth 1 -delete
fi
