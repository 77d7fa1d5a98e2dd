#!/bin/sh
# Decides who may log in. Each binding, of CLIENT at ADDRESS, keeps its line of pg_hba.conf in a file.
set -eu
cd /

rules=/etc/postgresql/lipari/access

# Values reach SQL as psql's variables. A statement that fails is not logged: it may hold a password.
sql() {
	{
		printf '\\getenv %s %s\n' database DATABASE role ROLE password PASSWORD slot SLOT
		cat
	} | PGCLIENTENCODING=UTF8 PGOPTIONS='-c log_min_error_statement=panic -c log_statement=none -c client_min_messages=error -c default_transaction_read_only=off' \
		runuser -u postgres -- psql --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 --set VERBOSITY=terse
}

fail() {
	echo "$*" >&2
	exit 1
}

table() {
	echo "# Written by Lipari, which undoes changes made here. Put lines of your own in a file in $rules."
	echo 'local all postgres peer'
	echo 'local "lipari restore" all scram-sha-256'
	# A file's last line may lack its end.
	find "$rules" -type f -print0 | sort -z | xargs -0 -r awk 1
}

hba() { echo "/etc/postgresql/$(dpkg-query --show --showformat '${Version}' postgresql | cut -d+ -f1)/main/pg_hba.conf"; }

publish() {
	mkdir -p "$rules"
	table >"$(hba).new"
	chown postgres:postgres "$(hba).new"
	chmod 0640 "$(hba).new"
	sync --file-system "$(hba).new"
	mv "$(hba).new" "$(hba)"
	if pg_isready --quiet; then
		echo 'SELECT pg_reload_conf()' | sql >/dev/null
	fi
}

# rule DATABASE ROLE
rule() {
	case $ADDRESS in
	*:*) echo "host $1 $2 $ADDRESS/128 scram-sha-256" ;;
	*[a-z]*) echo "host $1 $2 $ADDRESS scram-sha-256" ;;
	*) echo "host $1 $2 $ADDRESS/32 scram-sha-256" ;;
	esac
}

allow() {
	rule "$@" >"$rules/$binding"
	publish
}

forbid() {
	rm -f "$rules/$binding"
	publish
}

allowed() { grep -qxF "$(rule "$@")" "$(hba)" || fail "pg_hba.conf does not let $CLIENT in"; }

make_role() {
	sql <<-'END'
		SELECT format('CREATE ROLE %I', :'role') WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = :'role') \gexec
		ALTER ROLE :"role" LOGIN PASSWORD :'password';
	END
}

can_log_in() {
	[ "$(echo "SELECT rolcanlogin FROM pg_roles WHERE rolname = :'role'" | sql)" = t ] || fail "the role $ROLE cannot log in"
}

# A second role that asks for the same database acts as its owner, so both see all the tables.
make_database() {
	sql <<-'END'
		SELECT format('CREATE DATABASE %I OWNER %I TEMPLATE template0', :'database', :'role')
		WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = :'database') \gexec
		SELECT format('ALTER DATABASE %I OWNER TO %I', datname, :'role')
		FROM pg_database JOIN pg_roles ON pg_roles.oid = datdba WHERE datname = :'database' AND rolsuper \gexec
		REVOKE ALL ON DATABASE :"database", postgres, template1 FROM PUBLIC;
		ALTER ROLE :"role" RESET role;
		SELECT format('GRANT %I TO %I', rolname, :'role'), format('ALTER ROLE %I SET role = %L', :'role', rolname)
		FROM pg_database JOIN pg_roles ON pg_roles.oid = datdba WHERE datname = :'database' AND rolname <> :'role' \gexec
	END
}

is_own_name() {
	case $ROLE in postgres | public | none | pg_*) return 1 ;; esac
	case $DATABASE in postgres | template0 | template1) return 1 ;; esac
}

# A slot is in use until its sender has ended.
drop_replica() {
	sql >/dev/null <<-'END'
		SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE usename = :'role';
		SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = :'slot';
		DROP ROLE IF EXISTS :"role";
	END
}

case $DO in
grant | granted | revoke) binding=application.$CLIENT.$ROLE.$DATABASE ;;
# No application's role can have a space in its name.
admit | admitted | dismiss) binding=replica.$CLIENT && export ROLE="replica $CLIENT" && SLOT=$(echo "$CLIENT" | tr - _) && export SLOT ;;
open | opened | close) binding=reader.$CLIENT ;;
esac

case $DO in
publish) publish ;;
grant)
	is_own_name || fail "PostgreSQL keeps the database $DATABASE or the role $ROLE for itself; set another name or user"
	make_role
	make_database
	allow "\"$DATABASE\"" "\"$ROLE\""
	;;
granted)
	can_log_in
	[ -n "$(echo "SELECT 1 FROM pg_database WHERE datname = :'database'" | sql)" ] || fail "there is no database $DATABASE"
	allowed "\"$DATABASE\"" "\"$ROLE\""
	;;
revoke)
	forbid
	# The role stays, since it owns the tables.
	if is_own_name && ! grep -qF " \"$ROLE\" " "$(hba)"; then
		sql >/dev/null <<-'END'
			SELECT format('ALTER ROLE %I NOLOGIN PASSWORD NULL', rolname) FROM pg_roles WHERE rolname = :'role' \gexec
			SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = :'role';
		END
	fi
	;;
admit)
	make_role
	echo 'ALTER ROLE :"role" REPLICATION' | sql
	allow replication "\"$ROLE\""
	;;
admitted)
	can_log_in
	allowed replication "\"$ROLE\""
	;;
dismiss)
	forbid
	drop_replica
	;;
# A reader logs in as it does on the primary, where each role may connect only to its own database.
open) allow all all ;;
opened) allowed all all ;;
close) forbid ;;
esac
