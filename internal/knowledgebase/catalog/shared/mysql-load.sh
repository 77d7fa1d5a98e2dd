#!/bin/bash
# Replaces DATABASE with the dump on standard input, whose views, triggers and routines come to
# belong to OWNER at ADDRESS. The dump is loaded beside the database first, so a bad one changes nothing.
set -euo pipefail

sql() {
	mariadb --batch --raw --skip-column-names --skip-print-query-on-error --binary-mode \
		--max-allowed-packet=1G --default-character-set=utf8mb4 "$@"
}

# No application's database can have a space in its name.
trial="lipari restore"
renew() { sql --execute "DROP DATABASE IF EXISTS \`$1\`; CREATE DATABASE \`$1\` CHARACTER SET utf8mb4"; }
trap 'sql --execute "DROP DATABASE IF EXISTS \`$trial\`"' EXIT

# A copy that has no name goes with this script, however that ends.
copy=$(mktemp --tmpdir=/var/tmp)
exec 3<>"$copy"
rm "$copy"
LC_ALL=C sed -E "s#^(/\*!50[0-9]{3} CREATE\*/ /\*!50[0-9]{3} |/\*!50013 |CREATE )DEFINER=\`[^\`]*\`@\`[^\`]*\`#\1DEFINER=\`$OWNER\`@\`$ADDRESS\`#" |
	gzip -1 >&3
load() { renew "$1" && gzip --decompress </dev/fd/3 | sql --database "$1" >/dev/null; }
load "$trial"
[ -z "${LIPARI_TRIAL:-}" ] || exit 0

# Only plain tables can move from one database to another.
attached=$(sql --database "$trial" --execute "SELECT
	(SELECT COUNT(*) FROM information_schema.views WHERE table_schema = DATABASE()) +
	(SELECT COUNT(*) FROM information_schema.triggers WHERE trigger_schema = DATABASE()) +
	(SELECT COUNT(*) FROM information_schema.routines WHERE routine_schema = DATABASE()) +
	(SELECT COUNT(*) FROM information_schema.events WHERE event_schema = DATABASE())")
if [ "$attached" -gt 0 ]; then
	renew "$trial"
	load "$DATABASE"
else
	renew "$DATABASE"
	sql --database "$trial" --execute "SELECT CONCAT('RENAME TABLE ', name, ' TO \`$DATABASE\`.', name, ';') FROM (
		SELECT CONCAT('\`', REPLACE(table_name, '\`', '\`\`'), '\`') AS name
		FROM information_schema.tables WHERE table_schema = DATABASE()) AS tables" | sql --database "$trial"
fi
