#!/bin/sh
# Looks after Debian's cluster "main", of whichever version of PostgreSQL the system has.
set -eu
cd /

version=$(dpkg-query --show --showformat '${Version}' postgresql | cut -d+ -f1)
settings=/etc/postgresql/$version/main
data=/var/lib/postgresql/$version/main
unit=postgresql@$version-main

sql() { runuser -u postgres -- psql --no-psqlrc --quiet --no-align --tuples-only --command "$1"; }

refuse_other_versions() {
	for other in /var/lib/postgresql/*/main/PG_VERSION; do
		if [ -f "$other" ] && [ ! -f "$data/PG_VERSION" ]; then
			echo "the data in ${other%/*} is of PostgreSQL $(cat "$other"), and this system has $version;" \
				"go back to the old system, or restore a backup into a new service" >&2
			exit 1
		fi
	done
}

# The cluster is made aside, since the data may be there already, on a volume from another machine.
make_cluster() {
	fresh=/var/lib/postgresql/$version/fresh
	rm -rf "$settings" "$fresh"
	install -d -o postgres -g postgres /var/lib/postgresql "${data%/*}"
	pg_createcluster --datadir "$fresh" --port 5432 --locale C.UTF-8 "$version" main -- --data-checksums >/dev/null
	if [ -f "$data/PG_VERSION" ]; then
		rm -rf "$fresh"
		chown -R postgres:postgres "$data"
	else
		# A replica may copy its primary over a cluster that has never run.
		touch "$fresh/lipari-unused"
		mv -T "$fresh" "$data"
	fi
	pg_conftool "$version" main set data_directory "$data"
	echo "include_dir '/etc/postgresql/lipari'" >"$settings/conf.d/lipari.conf"
	sync --file-system "$data" "$settings"
	systemctl daemon-reload
}

# Most settings take only a reload, which breaks no connection.
start() {
	rm -f "$data/lipari-unused"
	systemctl --quiet enable postgresql
	if sql 'SELECT' >/dev/null 2>&1 && [ "$(sql 'SELECT count(*) FROM pg_file_settings WHERE error IS NOT NULL')" = 0 ]; then
		systemctl reload "$unit"
	elif ! systemctl restart "$unit"; then
		tail -n 15 "/var/log/postgresql/postgresql-$version-main.log"
		echo "cannot start PostgreSQL; the end of its log is above" >&2
		exit 1
	fi
}

case $DO in
create)
	refuse_other_versions
	if [ ! -f "$settings/conf.d/lipari.conf" ] || [ ! -f "$data/PG_VERSION" ]; then
		make_cluster
	fi
	;;
start) start ;;
stop)
	systemctl stop "$unit"
	systemctl --quiet disable postgresql
	;;
answers) sql 'SELECT' >/dev/null ;;
esac
