#!/bin/sh
# Passes if an outside server lets its role into its database, and says why not otherwise.
set -u

said=$(LC_ALL=C PGCONNECT_TIMEOUT=5 PGHOST=$OUTSIDE_HOST PGPORT=$OUTSIDE_PORT PGUSER=$OUTSIDE_USER PGPASSWORD=$OUTSIDE_PASSWORD \
	PGDATABASE=$OUTSIDE_NAME psql --no-psqlrc --no-password --command SELECT 2>&1) && exit 0
case $said in
*"password authentication failed"*) cause="the user or the password is wrong" ;;
*"no pg_hba.conf entry"*) cause="the server's pg_hba.conf does not let this machine into the database $OUTSIDE_NAME as that user" ;;
*"does not exist"*) cause="there is no database $OUTSIDE_NAME, or no such user" ;;
*"invalid response"* | *"timeout expired"*) cause="what answers there does not speak as PostgreSQL does; check the port" ;;
*) cause=$(echo "$said" | sed -n '1s/.*failed: //p') ;;
esac
echo "cannot log in to $SERVICE at $OUTSIDE_HOST, port $OUTSIDE_PORT, as $OUTSIDE_USER: ${cause:-$said}" >&2
exit 1
