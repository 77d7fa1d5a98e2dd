#!/bin/sh
# Passes if the running server exports FOLDER. Ganesha stays active when an export has failed.
set -eu

exports() {
	if [ "$SERVER" = kernel ]; then
		exportfs -s | cut -d' ' -f1
	else
		dbus-send --system --print-reply --dest=org.ganesha.nfsd /org/ganesha/nfsd/ExportMgr \
			org.ganesha.nfsd.exportmgr.ShowExports | sed -n 's/^ *string "\(.*\)"$/\1/p'
	fi
}

if ! exports | grep -qxF "$FOLDER"; then
	tail -n 5 /var/log/ganesha/ganesha.log 2>/dev/null || true
	echo "the server does not export $FOLDER" >&2
	exit 1
fi
