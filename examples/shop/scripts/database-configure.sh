#!/bin/sh
set -eu
# The server is given the password's hash, in hexadecimal, so that no character of it is SQL.
hash=$(printf "SELECT PASSWORD(x'%s')" "$(printf '%s' "${password:?}" | od -An -v -tx1 | tr -d ' \n')" | mariadb -N)
mariadb <<SQL
CREATE OR REPLACE USER '${user:?}'@'%' IDENTIFIED BY PASSWORD '$hash';
GRANT SELECT ON ${name:?}.* TO '$user'@'%';
SQL
