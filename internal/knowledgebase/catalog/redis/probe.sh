#!/bin/bash
# Passes if an outside server takes its password, and says why not otherwise.
set -u

# Lengths are then counted in bytes, as the protocol counts them.
export LC_ALL=C
exec 3<>"/dev/tcp/$OUTSIDE_HOST/$OUTSIDE_PORT"
printf '*2\r\n$%d\r\nAUTH\r\n$%d\r\n%s\r\n' 4 "${#OUTSIDE_PASSWORD}" "$OUTSIDE_PASSWORD" >&3
read -r -t 5 answer <&3
case ${answer:-} in
+OK*) exit 0 ;;
-WRONGPASS* | *"invalid password"*) cause="the password is wrong" ;;
*"without any password"* | *"no password is set"*) cause="the server has no password, and applications will send one; give it one" ;;
-*) cause=$(tr -cd '[:print:]' <<<"${answer:1:200}") ;;
*) cause="what answers there does not speak as Redis does; check the port, and that it does not need TLS" ;;
esac
echo "cannot log in to $SERVICE at $OUTSIDE_HOST, port $OUTSIDE_PORT: $cause" >&2
exit 1
