#!/bin/sh
# Passes if an outside server lets its user into its database, and says why not otherwise.
set -u

said=$(MYSQL_PWD=$OUTSIDE_PASSWORD mariadb --no-defaults --batch --protocol tcp --connect-timeout 5 --skip-ssl-verify-server-cert \
	--default-character-set utf8mb4 --host="$OUTSIDE_HOST" --port="$OUTSIDE_PORT" --user="$OUTSIDE_USER" --database="$OUTSIDE_NAME" \
	--execute 'DO 1' 2>&1) && exit 0
case $said in
*"ERROR 1045"* | *"ERROR 1698"*) cause="the user or the password is wrong, or the user may not connect from this machine" ;;
*"ERROR 1044"*) cause="the user has no rights to the database $OUTSIDE_NAME, or there is none of that name" ;;
*"ERROR 1049"*) cause="there is no database $OUTSIDE_NAME" ;;
*"ERROR 1130"* | *" 1130 - "*) cause="the server takes no connections from this machine" ;;
*"ERROR 2013"* | *"ERROR 2007"*) cause="what answers there does not speak as MySQL does; check the port" ;;
*) cause=$(echo "$said" | tail -n 1) ;;
esac
echo "cannot log in to $SERVICE at $OUTSIDE_HOST, port $OUTSIDE_PORT, as $OUTSIDE_USER: $cause" >&2
exit 1
