#!/bin/sh
# Replaces what is in FOLDER, but for the entries on the lines of EXCEPT, with the tar archive on
# standard input. It writes as OWNER, and removes nothing until the whole archive is unpacked.
set -eu

as_owner() {
	if [ -n "$OWNER" ]; then
		setpriv --reuid "$OWNER" --regid "${GROUP:-$(id -g "$OWNER")}" --clear-groups "$@"
	else
		"$@"
	fi
}

# remove takes entries of FOLDER that pass the given tests of find. Root's own go last, and only as root.
remove() {
	as_owner find "$FOLDER/" -mindepth 1 -maxdepth 1 "$@" -exec rm -rf --one-file-system {} + 2>/dev/null ||
		find "$FOLDER/" -mindepth 1 -maxdepth 1 "$@" -exec rm -rf --one-file-system {} +
}

# The arguments become the tests that spare the exceptions.
work=.lipari-restore
set -- ! -name "$work"
while IFS= read -r name; do
	[ -z "$name" ] || set -- "$@" ! -name "$(printf %s "$name" | sed 's/[][*?\\]/\\&/g')"
done <<END
$EXCEPT
END

remove -name "$work"
trap 'remove -name "$work"' EXIT
trap 'exit 1' TERM
as_owner mkdir -m 0700 "$FOLDER/$work"
as_owner tar --extract --file - --directory "$FOLDER/$work" --preserve-permissions --warning=no-timestamp
cat >/dev/null
as_owner sync --file-system "$FOLDER"

trap '' TERM
remove "$@"
# A folder can move only while it can be written to.
as_owner find "$FOLDER/$work" -mindepth 1 -maxdepth 1 "$@" -type d ! -perm -u+w \
	-exec chmod u+w {} \; -exec mv --target-directory "$FOLDER" {} \; -printf "%f\0" |
	(cd "$FOLDER" && as_owner xargs -0 -r chmod u-w --)
as_owner find "$FOLDER/$work" -mindepth 1 -maxdepth 1 "$@" -exec mv --target-directory "$FOLDER" {} +
as_owner sync --file-system "$FOLDER"
