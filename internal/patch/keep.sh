#!/bin/sh
# Copies aside the files whose paths are on standard input, or puts them back as they were. Dpkg keeps
# a changed configuration file by itself, but a package's scripts may write anywhere.
set -eu
kept=/var/lib/lipari-updates/kept

there() { [ -e "$1" ] || [ -L "$1" ]; }

if [ "$DO" = keep ]; then
	rm -rf "$kept"
	install -d -m 0700 "$kept"
fi
while IFS= read -r path; do
	if [ -d "$path" ] && [ ! -L "$path" ]; then
		continue
	elif [ "$DO" = keep ]; then
		if there "$path"; then
			mkdir -p "$(dirname "$kept$path")"
			cp -a "$path" "$kept$path"
		fi
	elif ! there "$kept$path"; then
		if there "$path"; then
			echo "removing $path again"
			rm "$path"
		fi
	elif ! cmp -s "$kept$path" "$path" || [ "$(stat -c %a:%u:%g "$kept$path")" != "$(stat -c %a:%u:%g "$path")" ]; then
		echo "putting back $path"
		mkdir -p "$(dirname "$path")"
		cp -a "$kept$path" "$path.lipari-kept"
		mv -T "$path.lipari-kept" "$path"
	fi
done
if [ "$DO" != keep ]; then
	sync -f "$kept"
	rm -rf "$kept"
fi
