#!/bin/sh
# What a server does that replicas follow.
set -eu
cd /

frozen=/etc/postgresql/lipari/90-frozen.conf
sql() { runuser -u postgres -- psql --no-psqlrc --quiet --no-align --tuples-only --command "$1"; }

# read_only on|off
read_only() {
	sql 'SELECT pg_reload_conf()' >/dev/null
	until [ "$(sql 'SHOW default_transaction_read_only')" = "$1" ]; do sleep 0.1; done
}

case $DO in
freeze)
	printf '# Written by Lipari. The operation "thaw" removes it.\ndefault_transaction_read_only = on\n' >"$frozen"
	sync "$frozen"
	read_only on
	# A transaction that has begun could still write.
	sql "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE backend_type = 'client backend' AND usename <> 'postgres'" >/dev/null
	echo "applications can read, and no longer write"
	;;
thaw)
	rm -f "$frozen"
	read_only off
	echo "applications can write again"
	;;
reading)
	if [ -f "$frozen" ]; then
		echo 'frozen: applications cannot write until a replica is promoted, or "thaw" is run'
		exit 2
	fi
	echo "replicas that follow: $(sql "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'")"
	;;
esac
