#!/bin/bash
# Copies a primary, follows it, and takes its place. Only "recopy" ever replaces data.
set -euo pipefail

# Holds "copying", "promoted", or the identity of the primary whose data this is.
role_file=/var/lib/mysql/lipari-role
role=$(cat "$role_file" 2>/dev/null || true)
writable=/etc/mysql/mariadb.conf.d/75-writable.cnf
frozen=/etc/mysql/mariadb.conf.d/79-frozen.cnf

client=(--batch --raw --skip-column-names --skip-print-query-on-error --default-character-set=utf8mb4)
sql() { mariadb "${client[@]}" --init-command 'SET sql_log_bin = 0' "$@"; }

# on_primary PROGRAM ARGUMENT...
on_primary() {
	MYSQL_PWD=$PASSWORD "$1" --host="$PRIMARY" --port="$PORT" --user="$ACCOUNT" --skip-ssl-verify-server-cert "${@:2}"
}
ask() { on_primary mariadb "${client[@]}" --connect-timeout 10 --execute "$1"; }
identity() { ask 'SELECT @@server_id'; }

fail() {
	echo "$*" >&2
	exit 1
}

set_role() {
	echo "$1" >"$role_file.new"
	sync "$role_file.new"
	mv "$role_file.new" "$role_file"
	sync /var/lib/mysql
}

status() { mariadb --vertical --execute 'SHOW SLAVE STATUS' | sed -n "s/^ *$1: //p"; }

# The statement or the row that failed is left out, since it may hold a secret.
trouble() {
	if [ "$(status Slave_SQL_Running)" != Yes ] && [ "$(status Last_SQL_Errno)" != 0 ]; then
		echo "a change could not be applied (error $(status Last_SQL_Errno), in the server's log); \"recopy\" starts afresh"
	elif [ "$(status Last_IO_Errno)" = 1236 ]; then
		echo "the primary does not have the changes that come next; \"recopy\" starts afresh"
	elif [ "$(status Last_IO_Errno)" != 0 ] && [ "$(status Slave_IO_Running)" != Yes ]; then
		echo "cannot reach the primary at $(status Master_Host): $(status Last_IO_Error | sed 's/.*message: //')"
	elif [ "$(status Slave_IO_Running)" = No ] || [ "$(status Slave_SQL_Running)" != Yes ]; then
		echo "it was stopped by hand; START SLAVE goes on"
	fi
}

own_databases="schema_name NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"

check_versions() {
	local ours theirs
	ours=$(sql --execute "SELECT SUBSTRING_INDEX(VERSION(), '.', 2)")
	theirs=$(ask "SELECT SUBSTRING_INDEX(VERSION(), '.', 2)")
	printf '%s\n' "$theirs" "$ours" | sort --version-sort --check=quiet ||
		fail "MariaDB $ours cannot follow the newer $theirs; put the replica on the primary's system"
}

# A second session holds back changes to tables' definitions, and to tables that have no snapshots.
dump() {
	local held=
	coproc HOLD { on_primary mariadb "${client[@]}" --unbuffered; }
	echo "SET wait_timeout = 86400; BACKUP STAGE START; BACKUP STAGE BLOCK_DDL; SELECT 'held';" >&"${HOLD[1]}"
	read -r held <&"${HOLD[0]}" || true
	[ "$held" = held ] || fail "the primary gives no dump"
	on_primary mariadb-dump --all-databases --ignore-database=mysql --ignore-database=sys --single-transaction --master-data --gtid \
		--quick --routines --events --triggers --hex-blob --no-tablespaces --max-allowed-packet=1G --default-character-set=utf8mb4
	on_primary mariadb-dump --system=users --insert-ignore --skip-lock-tables --default-character-set=utf8mb4
	echo "BACKUP STAGE END; quit" >&"${HOLD[1]}"
}

forget_everything() {
	sql --execute 'STOP SLAVE; RESET SLAVE ALL; RESET MASTER'
	sql --execute "
		SELECT 'SET foreign_key_checks = 0;';
		SELECT CONCAT('DROP DATABASE \`', REPLACE(schema_name, '\`', '\`\`'), '\`;') FROM information_schema.schemata WHERE $own_databases;
		SELECT CONCAT('DROP USER ', QUOTE(User), '@', QUOTE(Host), ';') FROM mysql.user WHERE Host NOT IN ('localhost', '')" | sql
}

# The dump is whole before anything here is touched. It has no name, and so goes with this script.
copy() {
	local file theirs
	check_versions
	theirs=$(identity)
	file=$(mktemp --tmpdir=/var/tmp)
	exec 3<>"$file"
	rm "$file"
	echo "waiting for the primary's dump"
	dump | gzip -1 >&3
	echo "waiting for the dump to load"
	set_role copying
	forget_everything
	gzip --decompress </dev/fd/3 | sql --binary-mode --max-allowed-packet=1G >/dev/null
	set_role "$theirs"
}

catch_up() {
	local cause
	echo "waiting for the replica to catch up"
	until [ "$(sql --execute "SELECT MASTER_GTID_WAIT('$1', 1)")" = 0 ]; do
		cause=$(trouble)
		[ -z "$cause" ] || fail "cannot follow the primary: $cause"
	done
}

quoted() {
	local text=${1//\\/\\\\}
	printf "'%s'" "${text//\'/\'\'}"
}

follow() {
	local position theirs
	theirs=$(identity)
	if [ "$role" = promoted ]; then
		fail 'this replica was promoted: give its service "state: promoted", or run "recopy" to throw its data away'
	elif [ "$role" = copying ]; then
		fail 'the last copy did not finish; run "recopy"'
	elif [ "$role" != "$theirs" ]; then
		fail "this replica holds the data of another primary, and may be its only copy;" \
			'run "promote" to keep that data, or "recopy" to throw it away'
	fi
	position=$(ask 'SELECT @@gtid_binlog_pos')
	sql <<-END
		STOP SLAVE;
		CHANGE MASTER TO MASTER_HOST = $(quoted "$PRIMARY"), MASTER_PORT = $PORT, MASTER_USER = $(quoted "$ACCOUNT"),
			MASTER_PASSWORD = $(quoted "$PASSWORD"), MASTER_USE_GTID = slave_pos, MASTER_CONNECT_RETRY = 2,
			MASTER_SSL = 0, MASTER_SSL_VERIFY_SERVER_CERT = 0;
		START SLAVE;
	END
	catch_up "$position"
	until [ "$(status Slave_IO_Running)" = Yes ]; do
		[ -z "$(trouble)" ] || fail "cannot follow the primary: $(trouble)"
		sleep 0.2
	done
}

listens() { timeout 5 bash -c "exec 3<>/dev/tcp/$1/$2" 2>/dev/null; }

# What was received is applied first. A last change that came only in part is dropped.
detach() {
	sql --execute 'STOP SLAVE IO_THREAD'
	echo "waiting for the changes that were received to be applied"
	while [ "$(status Slave_SQL_Running)" = Yes ] && [[ $(status Slave_SQL_Running_State) != *"read all relay log"* ]]; do
		sleep 0.2
	done
	sql --execute 'STOP SLAVE; RESET SLAVE ALL'
	# The accounts of the old primary's replicas came with its data.
	sql --execute "SELECT CONCAT('DROP USER ', QUOTE(User), '@', QUOTE(Host), ';') FROM mysql.user WHERE User LIKE 'replica %'" | sql
	set_role promoted
}

promote() {
	local theirs
	[ "$role" != copying ] || fail "this replica has only a part of the data"
	if [ "$role" != promoted ]; then
		if listens "$PRIMARY" "$PORT"; then
			theirs=$(identity) || fail "the primary is there, and cannot be asked whether it takes writes"
		fi
		if [ "${theirs:-}" = "$role" ]; then
			[ "$(ask 'SELECT @@read_only + 0')" = 1 ] || fail 'the primary still takes writes, which would be lost; run "freeze" on it first'
			follow
		else
			echo "the primary is gone, and with it any changes that it had not sent"
		fi
		detach
	fi
	echo 'it follows no more; now give its service "state: promoted", take the primary out of the design, and run "lipari up"'
}

lead() {
	[ "$REPLICAS" = 1 ] || fail 'only one replica can take the writes; set "replicas: 1", which keeps the oldest'
	case $role in
	copying) fail "this replica has only a part of the data" ;;
	promoted | "") ;;
	*)
		! listens "$(status Master_Host)" "$(status Master_Port)" ||
			fail 'the primary still answers; go back to the last design, and run "freeze" on it and "promote" here first'
		detach
		;;
	esac
	set_role promoted
	printf '# Written by Lipari, as this replica was promoted.\n[mariadbd]\nread_only = OFF\n' >"$writable"
	sync "$writable"
	[ -f "$frozen" ] || sql --execute 'SET GLOBAL read_only = OFF'
}

reading() {
	local cause lag
	case $role in
	promoted) cause='it was promoted, and its service still lacks "state: promoted"' ;;
	copying) cause="it is being copied" ;;
	*) cause=$(trouble) ;;
	esac
	if [ -n "$cause" ]; then
		echo "stopped: $cause"
		exit 2
	fi
	lag=$(status Seconds_Behind_Master)
	if [ "$lag" = NULL ]; then
		echo "connecting to the primary"
		exit 1
	fi
	echo "$lag s behind the primary"
	[ "$lag" -lt 60 ]
}

case $DO in
copy)
	if [ -z "$role" ] && [ "$(sql --execute "SELECT COUNT(*) FROM information_schema.schemata WHERE $own_databases")" != 0 ]; then
		fail "this server has databases of its own, which a copy of the primary would replace; drop them first"
	elif [ -z "$role" ] || [ "$role" = copying ]; then
		copy
	fi
	;;
recopy) copy ;;
follow) follow ;;
promote) promote ;;
lead) lead ;;
yield)
	rm -f "$writable" "$frozen"
	! systemctl --quiet is-active mariadb || sql --execute 'SET GLOBAL read_only = ON'
	;;
reading) reading ;;
refuse) fail "$WHY" ;;
esac
