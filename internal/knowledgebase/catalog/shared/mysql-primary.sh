#!/bin/sh
# What a server does that replicas follow.
set -eu

frozen=/etc/mysql/mariadb.conf.d/79-frozen.cnf
sql() { mariadb --batch --skip-column-names --execute "$1"; }

case $DO in
freeze)
	printf '# Written by Lipari. The operation "thaw" removes it.\n[mariadbd]\nread_only = ON\n' >"$frozen"
	sync "$frozen"
	sql 'SET GLOBAL read_only = ON'
	echo "applications can read, and no longer write"
	;;
thaw)
	rm -f "$frozen"
	sql 'SET GLOBAL read_only = OFF'
	echo "applications can write again"
	;;
reading)
	if [ "$(sql 'SELECT @@read_only + 0')" = 1 ]; then
		echo 'frozen: applications cannot write until a replica is promoted, or "thaw" is run'
		exit 2
	fi
	echo "replicas that follow: $(sql "SELECT COUNT(DISTINCT user) FROM information_schema.processlist WHERE command = 'Binlog Dump'")"
	;;
esac
