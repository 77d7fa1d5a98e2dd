#!/bin/sh
# Makes the system tables, which a machine that was made from a layer lacks. A server that will
# copy them from a cluster has FOUNDER set to false.
set -eu

data=/var/lib/mysql
unfinished=$data/lipari-unfinished

holds_a_database() {
	[ -n "$(find "$data" -mindepth 1 -maxdepth 1 -type d ! -name mysql ! -name sys ! -name performance_schema)" ]
}

# The server cannot start on what an attempt left that was cut short.
if [ -e "$unfinished" ]; then
	if ! holds_a_database; then
		systemctl stop mariadb
		find "$data" -mindepth 1 ! -path "$unfinished" -delete
	fi
	rm "$unfinished"
fi

if [ "${FOUNDER:-true}" = true ] && [ ! -d "$data/mysql" ] && [ ! -f "$data/grastate.dat" ]; then
	systemctl stop mariadb
	if [ ! -e "$data/ibdata1" ]; then
		install -d -o mysql -g mysql "$data"
		touch "$unfinished"
		sync "$data"
	fi
	mariadb-install-db --rpm --cross-bootstrap --user=mysql --disable-log-bin --skip-test-db
	rm -f "$unfinished"
	sync "$data"
fi
