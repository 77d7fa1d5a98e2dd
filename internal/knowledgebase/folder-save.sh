#!/bin/sh
# Prints FOLDER as a tar archive, without the entries on the lines of EXCEPT. It reads as OWNER.
set -eu

set --
if [ -n "$OWNER" ]; then
	set -- setpriv --reuid "$OWNER" --regid "${GROUP:-$(id -g "$OWNER")}" --clear-groups
fi
# With the file server away, a backup of the bare mount point would pass for an empty folder.
if [ ! -d "$FOLDER" ] || ! "$@" test -w "$FOLDER"; then
	echo "${OWNER:-root} cannot write to $FOLDER, so a restore could not; is it there, and mounted?" >&2
	exit 1
fi

# Status 1 means that a file changed or went while it was read, as on any site in use.
printf '.lipari-restore\n%s\n' "$EXCEPT" | sed '/^$/d; s|^|./|' |
	"$@" tar --create --file - --directory "$FOLDER" --anchored --no-wildcards --exclude-from - . || [ $? -eq 1 ]
