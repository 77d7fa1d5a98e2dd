#!/bin/bash
# Copies a primary, follows it, and takes its place. Only "recopy" ever replaces data.
set -euo pipefail
cd /

version=$(dpkg-query --show --showformat '${Version}' postgresql | cut -d+ -f1)
data=/var/lib/postgresql/$version/main
unit=postgresql@$version-main
settings=/etc/postgresql/lipari
# The cluster has never run while this is there.
unused=$data/lipari-unused
# It stays a standby, and so read-only, until the design says that it is promoted.
detached=$settings/30-detached.conf

sql() { runuser -u postgres -- psql --no-psqlrc --quiet --no-align --tuples-only --command "$1"; }

on_primary() {
	PGHOST=$PRIMARY PGPORT=$PORT PGUSER="replica $NAME" PGPASSWORD=$PASSWORD PGCONNECT_TIMEOUT=10 runuser -u postgres -- "$@" --no-password
}
ask() { on_primary psql --no-psqlrc --quiet --no-align --tuples-only --dbname replication=true --command "$1"; }

fail() {
	echo "$*" >&2
	exit 1
}

slot() { echo "${NAME//-/_}"; }
has_slot() { [[ $(ask "READ_REPLICATION_SLOT \"$(slot)\"") == physical* ]]; }
identity() { LC_ALL=C "/usr/lib/postgresql/$version/bin/pg_controldata" "$data" | sed -n 's/^Database system identifier: *//p'; }
listens() { timeout 5 bash -c "exec 3<>/dev/tcp/$1/$2" 2>/dev/null; }

# The copy is whole before it takes the place of the old data.
copy() {
	local theirs
	theirs=$(ask 'SHOW server_version_num')
	[ $((theirs / 10000)) = "$version" ] ||
		fail "PostgreSQL $version cannot follow $((theirs / 10000)); put the replica on the primary's system"
	systemctl stop "$unit"
	if has_slot; then
		ask "DROP_REPLICATION_SLOT \"$(slot)\" WAIT"
	fi
	rm -rf "$data.new" "$data.old"
	echo "waiting for a copy of the primary"
	on_primary pg_basebackup --pgdata "$data.new" --checkpoint fast --wal-method stream --create-slot --slot "$(slot)" --no-manifest
	install -o postgres -g postgres -m 0600 /dev/null "$data.new/standby.signal"
	rm -f "$detached"
	sync --file-system "$data.new"
	mv "$data" "$data.old"
	mv "$data.new" "$data"
	rm -rf "$data.old"
}

# A copy that was cut short between its two moves is whole, and lacks only its name.
finish_copy() {
	if [ ! -e "$data" ] && [ -d "$data.old" ] && [ -d "$data.new" ]; then
		mv "$data.new" "$data"
		rm -rf "$data.old"
	fi
}

prepare() {
	local theirs escaped=${PASSWORD//\\/\\\\}
	theirs=$(ask IDENTIFY_SYSTEM)
	if [ -f "$detached" ] || [ ! -f "$data/standby.signal" ]; then
		fail 'this replica was promoted: give its service "state: promoted", or run "recopy" to throw its data away'
	elif [ "${theirs%%|*}" != "$(identity)" ]; then
		fail "this replica holds the data of another primary, and may be its only copy;" \
			'run "promote" to keep that data, or "recopy" to throw it away'
	fi
	has_slot || ask "CREATE_REPLICATION_SLOT \"$(slot)\" PHYSICAL RESERVE_WAL" >/dev/null
	install -o postgres -g postgres -m 0600 /dev/null "$settings/primary.pass"
	printf '*:*:*:*:%s\n' "${escaped//:/\\:}" >"$settings/primary.pass"
	cat >"$settings/21-primary.conf" <<-END
		# Written by Lipari, for the primary at $PRIMARY $PORT
		primary_slot_name = '$(slot)'
		# A replica cannot run with fewer than its primary.
		max_connections = $CONNECTIONS
	END
}

trouble() {
	local last
	last=$(tail -n 20 "/var/log/postgresql/postgresql-$version-main.log" | grep FATAL | tail -n 1 || true)
	case $last in
	*"has already been removed"* | *invalidated* | *"can no longer"*)
		echo 'it fell further behind than the primary'\''s log_limit; "recopy" starts afresh'
		;;
	*) echo "${last#*FATAL:  }" | grep . || echo "it is not connected to the primary" ;;
	esac
}

catch_up() {
	local goal now before='' idle=0
	goal=$(ask IDENTIFY_SYSTEM | cut -d'|' -f3)
	echo "waiting for the replica to catch up"
	until [ "$(sql "SELECT pg_last_wal_receive_lsn() >= '$goal' FROM pg_stat_wal_receiver WHERE status = 'streaming'")" = t ]; do
		now=$(sql 'SELECT pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn()')
		[ "$now" = "$before" ] || { before=$now && idle=$SECONDS; }
		[ $((SECONDS - idle)) -lt 30 ] || fail "cannot follow the primary: $(trouble)"
		sleep 0.3
	done
}

promote() {
	local theirs=
	if [ ! -f "$detached" ]; then
		if listens "$PRIMARY" "$PORT"; then
			theirs=$(ask IDENTIFY_SYSTEM) || fail "the primary is there, and cannot be asked whether it takes writes"
		fi
		if [ "${theirs%%|*}" = "$(identity)" ]; then
			[ "$(ask 'SHOW default_transaction_read_only')" = on ] ||
				fail 'the primary still takes writes, which would be lost; run "freeze" on it first'
			catch_up
		else
			echo "the primary is gone, and with it any changes that it had not sent"
		fi
		printf "# Written by Lipari, as this replica was promoted.\nprimary_conninfo = ''\n" >"$detached"
		sync "$detached"
		sql 'SELECT pg_reload_conf()' >/dev/null
	fi
	echo 'it follows no more; now give its service "state: promoted", take the primary out of the design, and run "lipari up"'
}

lead() {
	local host number
	[ "$REPLICAS" = 1 ] || fail 'only one replica can take the writes; set "replicas: 1", which keeps the oldest'
	if [ -f "$data/standby.signal" ]; then
		if [ ! -f "$detached" ] && read -r host number < <(sed -n '1s/.* at //p' "$settings/21-primary.conf") && listens "$host" "$number"; then
			fail 'the primary still answers; go back to the last design, and run "freeze" on it and "promote" here first'
		fi
		systemctl start "$unit"
		echo "waiting for the changes that were received to be applied"
		[ "$(sql 'SELECT pg_promote(true, 3600)')" = t ] || fail "PostgreSQL did not finish its promotion; see its log"
	fi
	rm -f "$settings"/{21-primary.conf,primary.pass} "$detached"
}

# A receiver that the primary turns away shows for a moment, with nothing received. One that has
# lasted a second may only have an idle primary.
lag() {
	sql "SELECT greatest(latest_end_lsn - pg_last_wal_replay_lsn(), 0) FROM pg_stat_wal_receiver JOIN pg_stat_activity USING (pid)
		WHERE status = 'streaming' AND (latest_end_lsn IS NOT NULL OR now() - backend_start > '1 second')
		AND now() - last_msg_receipt_time < '1 minute'"
}

reading() {
	local behind
	if [ -f "$detached" ]; then
		echo 'stopped: it was promoted, and its service still lacks "state: promoted"'
		exit 2
	fi
	behind=$(lag)
	[ -n "$behind" ] || { sleep 1 && behind=$(lag); }
	if [ -z "$behind" ]; then
		echo "stopped: $(trouble)"
		exit 2
	fi
	echo "$(numfmt --to iec-i --suffix B "$behind" | sed 's/[A-Z]/ &/') behind the primary"
	[ "$behind" -lt $((64 << 20)) ]
}

case $DO in
copy)
	finish_copy
	[ ! -f "$unused" ] || copy
	;;
recopy)
	finish_copy
	copy
	;;
prepare) prepare ;;
catch-up) catch_up ;;
promote) promote ;;
lead) lead ;;
reading) reading ;;
refuse) fail "$WHY" ;;
esac
