#!/bin/bash
# Passes if this machine can connect to an outside service, and says why not otherwise.
set -u

export LC_ALL=C
# shellcheck disable=SC2016 # the inner shell takes the values as arguments
said=$(timeout 5 bash -c 'exec 3<>"/dev/tcp/$0/$1"' "$HOST" "$PORT" 2>&1)
status=$?
case $status:$said in
0:*) exit 0 ;;
124:*) cause="no answer in 5 seconds; check the host, and that its firewall lets this machine in" ;;
*refused*) cause="the connection was refused; check the port, and that the service is running" ;;
*"not known"* | *"name resolution"* | *"No address"*) cause="this machine cannot find the name; check the host" ;;
*) cause="${said##*: }; check the host" ;;
esac
echo "cannot reach $SERVICE at $HOST, port $PORT: $cause" >&2
exit 1
