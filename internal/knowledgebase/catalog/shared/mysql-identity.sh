#!/bin/sh
# Gives the server a number that stays with its data, by which a replica tells its primary from an
# empty successor.
set -eu

kept=/var/lib/mysql/lipari-identity
if [ ! -s "$kept" ]; then
	shuf -i 2-4294967295 -n 1 >"$kept"
	sync "$kept"
fi
settings=/etc/mysql/mariadb.conf.d/72-identity.cnf
printf '# Written by Lipari.\n[mariadbd]\nserver_id = %s\n' "$(cat "$kept")" >"$settings.new"
sync "$settings.new"
mv "$settings.new" "$settings"
