#!/bin/sh
# Keeps a user's snippet in FILE, and elsewhere a copy of the last text that was accepted.
#   DO=place  makes standard input the snippet, if it passes its checks; no text removes it
#   DO=mend   undoes an edit, which could keep the service from starting
#   DO=clear  removes every trace, and tells no unit
set -eu

store=${LIPARI_SNIPPETS:-/var/lib/lipari-snippets}
accepted=$store/$(printf %s "$FILE" | sha256sum | cut -c1-32)
# While this exists, the unit may be running with another text than the accepted one.
untold=$accepted.untold
candidate=$accepted.new
unit=$RELOAD$RESTART

same() { if [ -s "$1" ]; then cmp -s "$1" "$2"; else [ ! -s "$2" ]; fi; }

# put makes FILE a copy of a file, or removes it if that holds nothing.
put() {
	if [ -s "$1" ]; then
		mode=0644
		[ -z "$GROUP" ] || mode=0640
		install -D -m "$mode" -g "${GROUP:-$(id -g)}" "$1" "$FILE.lipari~"
		sync "$FILE.lipari~"
		mv -f "$FILE.lipari~" "$FILE"
	else
		rm -f "$FILE"
	fi
}

mend() {
	if ! same "$accepted" "$FILE"; then
		touch "$untold"
		put "$accepted"
	fi
}

refuse() {
	echo "$1" >&2
	echo "the snippet \"$KIND\" is refused, and the service stays as it was" >&2
	exit 1
}

tell() {
	if [ -n "$RESTART" ]; then systemctl restart "$unit"; else systemctl reload "$unit"; fi
}

place() {
	trap 'rm -f "$candidate"' EXIT
	cat >"$candidate"
	[ ! -s "$candidate" ] || mend
	if same "$candidate" "$accepted" && same "$candidate" "$FILE" && [ ! -e "$untold" ]; then
		return
	fi
	if [ -s "$candidate" ] && [ -n "$CHECK_FILE" ]; then
		said=$(sh -c "$CHECK_FILE" check "$candidate" 2>&1) || refuse "$(printf %s "$said" | sed "s|$candidate|$FILE|g")"
	fi
	owed=$(test ! -e "$untold" || echo yes)
	touch "$untold"
	put "$candidate"
	if [ -s "$candidate" ] && [ -n "$CHECK" ] && ! said=$(sh -c "$CHECK" 2>&1); then
		put "$accepted"
		[ -n "$owed" ] || rm "$untold"
		refuse "$said"
	fi
	began=$(date +%s)
	if [ -n "$unit" ] && systemctl --quiet is-active "$unit" && ! tell; then
		said=$(journalctl --unit "$unit" --since "@$began" --lines 20 --no-pager --output cat)
		put "$accepted"
		systemctl reset-failed "$unit"
		systemctl reload-or-restart "$unit" || refuse "$said"
		rm "$untold"
		refuse "$said"
	fi
	if [ -s "$candidate" ]; then
		sync "$candidate"
		mv -f "$candidate" "$accepted"
		echo "placed the snippet \"$KIND\" in $FILE"
	else
		rm -f "$accepted"
	fi
	rm "$untold"
}

install -d -m 0700 "$store"
case $DO in
place) place ;;
mend) mend ;;
clear) rm -f "$FILE" "$accepted" "$untold" ;;
esac
