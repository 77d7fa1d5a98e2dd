#!/bin/sh
# Usage: install.sh FOLDER SHA256 SIZE [OPTION...]
# Starts the agent, after reading it from standard input if it is absent.
set -eu
folder=$1 hash=$2 size=$3
shift 3
echo "lipari-agent: root"
umask 022
mkdir -p "${folder%/*}"
umask 077
mkdir -p "$folder"
if [ -z "$(find "$folder" -maxdepth 0 -type d -user "$(id -u)" ! -perm /022)" ]; then
	echo "$folder is not a folder that root alone can change; remove it" >&2
	exit 1
fi
if [ ! -x "$folder/$hash" ]; then
	find "$folder" -type f \( -mtime +30 -o -name "new.*" -mmin +60 \) -delete
	new=$(mktemp "$folder/new.XXXXXXXX")
	trap 'rm -f "$new"' EXIT
	echo "lipari-agent: send"
	head -c "$size" >"$new"
	if [ "$(sha256sum <"$new")" != "$hash  -" ]; then
		echo "the agent arrived damaged" >&2
		exit 1
	fi
	chmod 700 "$new"
	sync "$new"
	mv -f "$new" "$folder/$hash"
fi
exec "$folder/$hash" serve --greet "$@"
