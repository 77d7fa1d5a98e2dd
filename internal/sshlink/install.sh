#!/bin/sh
# Usage: install.sh FOLDER SHA256 SIZE [OPTION...]
# Waits for cloud-init, and starts the agent, after reading it from standard input if it is absent.
set -eu
folder=$1 hash=$2 size=$3
shift 3
echo "lipari-agent: root"
seconds=0
# Systemd has a job for cloud-init's last stage from the start of the boot until that stage ends.
while [ -n "$(systemctl show --property=Job --value cloud-final.service 2>/dev/null)" ]; do
	if [ "$seconds" -ge 600 ]; then
		echo "cloud-init has not finished in 10 minutes; see /var/log/cloud-init-output.log there" >&2
		exit 1
	fi
	echo "lipari-agent: cloud-init runs"
	sleep 1
	seconds=$((seconds + 1))
done
umask 022
mkdir -p "${folder%/*}"
umask 077
mkdir -p "$folder"
if [ -z "$(find "$folder" -maxdepth 0 -type d -user "$(id -u)" ! -perm /022)" ]; then
	echo "$folder is not a folder that root alone can change; remove it" >&2
	exit 1
fi
if [ ! -x "$folder/$hash" ]; then
	if [ -r /run/cloud-init/result.json ]; then
		printf 'lipari-agent: cloud-init ended %s\n' "$(tr -d '\n' </run/cloud-init/result.json)"
	fi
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
