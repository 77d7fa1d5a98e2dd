#!/bin/sh
# Prints DATABASE as it is at one moment, in SQL that names neither it nor its users' passwords.
set -eu

# A member of a cluster first catches up with the others.
others=$(mariadb --batch --skip-column-names --database "$DATABASE" --execute "
	SET SESSION wsrep_sync_wait = IF(@@wsrep_on, 1, 0);
	SELECT COUNT(*) FROM information_schema.tables
	WHERE table_schema = DATABASE() AND table_type <> 'VIEW' AND engine <> 'InnoDB'")
snapshot=--single-transaction
if [ "$others" -gt 0 ]; then
	echo "some tables are not InnoDB, so writes wait until the dump ends" >&2
	snapshot=--lock-tables
fi

exec mariadb-dump "$snapshot" --quick --routines --events --triggers --hex-blob --skip-add-locks --skip-disable-keys \
	--max-allowed-packet=1G --default-character-set=utf8mb4 --no-tablespaces -- "$DATABASE"
