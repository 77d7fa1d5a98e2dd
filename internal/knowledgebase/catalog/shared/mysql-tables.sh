#!/bin/sh
# Makes the system tables, which a machine that was made from a layer lacks.
set -eu

if [ ! -d /var/lib/mysql/mysql ]; then
	mariadb-install-db --rpm --cross-bootstrap --user=mysql --disable-log-bin --skip-test-db
fi
