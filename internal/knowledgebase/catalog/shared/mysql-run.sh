#!/bin/sh
# Runs the SQL on standard input. Neither results nor statements are shown: both may hold secrets.
exec mariadb --batch --skip-print-query-on-error --default-character-set=utf8mb4 mysql >/dev/null
