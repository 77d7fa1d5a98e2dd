#!/bin/sh
# Prints DATABASE as it is at one moment, in SQL that names neither it nor any role.
set -eu
cd /

exec runuser -u postgres -- pg_dump --no-owner --no-privileges --no-tablespaces --no-subscriptions --encoding UTF8 -- "$DATABASE"
