#!/bin/sh
# Makes this server a member: it founds the cluster if FOUNDER is true, and joins it otherwise.
set -eu

state=/var/lib/mysql/grastate.dat

in_cluster() {
	mariadb --batch --execute "SHOW STATUS LIKE 'wsrep_cluster_status'" 2>/dev/null | grep -q '[[:space:]]Primary$'
}

settings_changed() {
	[ -n "$(find /etc/mysql/mariadb.conf.d/70-member.cnf -newer /run/mysqld/mysqld.pid)" ]
}

give_up() {
	journalctl --unit mariadb --lines 25 --no-pager --output cat
	echo "cannot $1; the server's log is above" >&2
	exit 1
}

found() {
	echo "waiting for the first member to start the cluster"
	systemctl stop mariadb
	if [ -f "$state" ]; then
		sed -i 's/^safe_to_bootstrap:.*/safe_to_bootstrap: 1/' "$state"
	fi
	rm -f /var/lib/mysql/gvwstate.dat
	galera_new_cluster || give_up "start the cluster"
}

join() {
	echo "waiting for this member to join the cluster and catch up"
	rm -f /run/mariadb-wsrep-new-cluster
	# A start that is under way may be copying data, and is left to finish.
	if systemctl --quiet is-active mariadb; then
		systemctl stop mariadb
	fi
	# rsync is ten seconds quicker, but stops the member that gives the copy. This is good for one start.
	if [ "$UNUSED" = true ]; then
		echo MYSQLD_OPTS=--wsrep-sst-method=rsync >/run/mariadb-wsrep-new-cluster
	fi
	systemctl start mariadb || systemctl start mariadb || give_up "join the cluster"
}

if in_cluster; then
	if settings_changed; then
		join
	fi
elif [ "$FOUNDER" = true ]; then
	found
else
	join
fi
