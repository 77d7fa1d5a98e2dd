#!/bin/sh
# Starts (DO=attach) or stops (DO=detach) the UNIT that mounts FOLDER, so that the application sees
# the same files afterwards.
set -eu

# A bind mount of the parent shows what is under the mount.
parent=$(mktemp -d)
mkdir -p "$(dirname "$FOLDER")"
mount --bind --make-private "$(dirname "$FOLDER")" "$parent"
trap 'umount "$parent" && rmdir "$parent"' EXIT
trap 'exit 1' TERM
hidden=$parent/$(basename "$FOLDER")

copy_to_server() {
	echo "waiting for the files in $FOLDER to be copied to the file server"
	setpriv --reuid "$OWNER" --regid "$GROUP" --clear-groups \
		rsync --recursive --links --times --omit-dir-times --update --fsync "$hidden/" "$FOLDER/"
	# With nothing mounted the two folders are one, and its only copy would be deleted.
	if ! mountpoint -q "$FOLDER"; then
		echo "cannot copy the files in $FOLDER: the mount was lost meanwhile; see the log of $UNIT" >&2
		exit 1
	fi
	find "$hidden" -xdev -mindepth 1 -delete
}

copy_from_server() {
	echo "waiting for the files in $FOLDER to be copied from the file server"
	rsync --recursive --links --times --fsync --owner --group --chown "$OWNER:$GROUP" "$FOLDER/" "$hidden/"
}

# The second copy, made with the application that uses the unit $1 stopped, takes only what changed during the first.
last_copy_from_server() {
	copy_from_server
	systemctl show --value --property RequiredBy,ConsistsOf "$1" | xargs -r systemctl stop
	copy_from_server
}

# The copy may take half of the free space, so that it starves nothing else on the machine.
can_copy_from_server() {
	timeout -s KILL 20 stat --file-system "$FOLDER" >/dev/null &&
		[ "$(du -sk --apparent-size "$FOLDER" | cut -f1)" -lt $(($(df -k --output=avail "$hidden" | tail -n 1) / 2)) ]
}

# take_over fetches the files from the mount of another kind of file server, and stops that mount.
take_over() {
	old=$(systemctl list-units --state active --plain --no-legend "*-mount-${UNIT#*-mount-}" | cut -d' ' -f1)
	if [ -z "$old" ]; then
		echo "cannot mount $FOLDER: something else is mounted there; unmount it first" >&2
		exit 1
	elif ! can_copy_from_server; then
		echo "cannot move $FOLDER through this machine: the old server does not answer, or the files do not fit;" \
			"copy them to the new server yourself and stop $old" >&2
		exit 1
	fi
	last_copy_from_server "$old"
	systemctl --quiet disable --now "$old"
}

start_unit() {
	systemctl --quiet enable "$UNIT"
	for _ in $(seq 30); do
		systemctl start "$UNIT" 2>/dev/null && mountpoint -q "$FOLDER" && return
		echo "waiting for the file server to let $FOLDER be mounted"
		sleep 2
	done
	journalctl --unit "$UNIT" --lines 10 --no-pager --output cat
	echo "cannot mount $FOLDER; the log of $UNIT is above" >&2
	exit 1
}

attach() {
	# A server that has moved its files to another disk no longer knows the handles of this mount.
	if LC_ALL=C timeout -s KILL 20 stat --file-system "$FOLDER" 2>&1 | grep -q 'Stale file handle'; then
		systemctl restart "$UNIT"
	fi
	if ! systemctl --quiet is-active "$UNIT" && mountpoint -q "$FOLDER"; then
		take_over
	fi
	start_unit
	if [ -n "$(ls -A "$hidden")" ]; then
		copy_to_server
	fi
}

# detach leaves a copy of the files for an application that goes on alone. The server keeps its own.
detach() {
	if systemctl --quiet is-active "$UNIT"; then
		if can_copy_from_server; then
			last_copy_from_server "$UNIT"
		else
			echo "the files of $FOLDER stay only on the file server: it does not answer, or they do not fit here"
		fi
	fi
	if [ -e "/etc/systemd/system/$UNIT" ]; then
		systemctl --quiet disable --now "$UNIT"
	fi
	rm -rf "/etc/systemd/system/$UNIT.d"
	mountpoint -q "$FOLDER" || install -d -m 0755 -o "$OWNER" -g "$GROUP" "$FOLDER"
}

case $DO in
attach) attach ;;
detach) detach ;;
esac
