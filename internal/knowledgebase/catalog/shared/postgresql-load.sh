#!/bin/bash
# Replaces DATABASE with the dump on standard input. The dump is loaded beside the database, with no
# more rights than ROLE has, and the two change places in one transaction.
set -euo pipefail
cd /

# No application's database can have a space in its name.
trial="lipari restore"
options=(--no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 --set VERBOSITY=terse)
sql() {
	PGOPTIONS='-c client_min_messages=error' runuser -u postgres -- psql "${options[@]}" --set database="$DATABASE" --set trial="$trial" "$@"
}

tidy() {
	sql <<-'END'
		DROP DATABASE IF EXISTS :"trial" (FORCE);
		DROP DATABASE IF EXISTS "lipari replaced" (FORCE);
		ALTER DATABASE :"database" ALLOW_CONNECTIONS true;
	END
}
tidy
trap tidy EXIT

sql <<'END'
SELECT format('CREATE DATABASE %I OWNER %s TEMPLATE template0', :'trial', datdba::regrole) FROM pg_database WHERE datname = :'database' \gexec
REVOKE ALL ON DATABASE :"trial" FROM PUBLIC;
END

# The role could not make the extensions that an administrator gave the database.
sql --dbname "$DATABASE" <<'END' | sql --dbname "$trial"
SET search_path = pg_catalog;
SELECT format('CREATE EXTENSION IF NOT EXISTS %I CASCADE;', extname)
FROM pg_extension JOIN pg_roles ON pg_roles.oid = extowner
WHERE rolsuper AND extnamespace::regnamespace::text IN ('public', 'pg_catalog') ORDER BY pg_extension.oid;
END

# Before the first rows, drop what only an extension's owner may do, and what older versions do not know.
LC_ALL=C sed -E '1,/^COPY /{/^(COMMENT ON EXTENSION |SET transaction_timeout )/d}' |
	PGPASSWORD=$PASSWORD runuser -u nobody -- psql "${options[@]}" --username "$ROLE" --dbname "$trial" >/dev/null
sql --dbname "$trial" --command ANALYZE

sql >/dev/null <<'END'
ALTER DATABASE :"database" ALLOW_CONNECTIONS false;
SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname IN (:'database', :'trial');
BEGIN;
ALTER DATABASE :"database" RENAME TO "lipari replaced";
ALTER DATABASE :"trial" RENAME TO :"database";
COMMIT;
END
