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

discard() {
	if [ -d "$1" ]; then
		as_owner chmod -R u+rwX "$1" 2>/dev/null || true
		as_owner rm -rf "$1"
	fi
}

# move FROM TO moves all but the exceptions.
move() {
	from=$1 to=$2
	set --
	while IFS= read -r name; do
		[ -z "$name" ] || set -- "$@" ! -name "$(printf %s "$name" | sed 's/[][*?\\]/\\&/g')"
	done <<-END
		.lipari-restore
		$EXCEPT
	END
	as_owner find "$from/" -mindepth 1 -maxdepth 1 "$@" -exec mv --target-directory "$to" {} +
}

work=$FOLDER/.lipari-restore
discard "$work"
as_owner mkdir -m 0700 "$work" "$work/new" "$work/old"
trap 'discard "$work"' EXIT
trap 'exit 1' TERM
as_owner tar --extract --file - --directory "$work/new" --preserve-permissions --warning=no-timestamp
cat >/dev/null
as_owner sync --file-system "$work"

trap - EXIT
move "$FOLDER" "$work/old"
move "$work/new" "$FOLDER"
as_owner sync --file-system "$FOLDER"
discard "$work"
