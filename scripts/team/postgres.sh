#!/usr/bin/env bash
# Controls a PostgreSQL server for tests, in the folder $LIPARI_TEST_POSTGRES_FOLDER, on loopback.
# Usage: postgres.sh create PORT PASSWORD | start | crash
set -euo pipefail

folder=$LIPARI_TEST_POSTGRES_FOLDER
programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
cd /

# The server refuses to run as root, and a test may call this through sudo.
run() {
	if ((EUID == 0)); then
		runuser -u "$(stat -c %U "$folder")" -- "$programs/$1" "${@:2}"
	else
		"$programs/$1" "${@:2}"
	fi
}

case $1 in
create)
	echo "$3" >"$folder/password"
	((EUID != 0)) || chown -R postgres "$folder"
	run initdb --pgdata "$folder/data" --username lipari --pwfile "$folder/password" --auth scram-sha-256 --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null
	printf '%s\n' "port = $2" "listen_addresses = '127.0.0.1'" "unix_socket_directories = ''" >>"$folder/data/postgresql.conf"
	;;
start) run pg_ctl --pgdata "$folder/data" --log "$folder/log" --silent --wait --timeout 120 start ;;
crash) run pg_ctl --pgdata "$folder/data" --silent --wait --mode immediate stop ;;
*)
	echo "usage: $0 create PORT PASSWORD | start | crash" >&2
	exit 2
	;;
esac
