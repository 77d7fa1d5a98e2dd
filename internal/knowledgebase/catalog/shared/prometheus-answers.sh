#!/bin/sh
# Passes if URL answers USER_NAME with PASSWORD, and refuses those who give none. CERTIFICATE, if set,
# is the one that the server must show.
set -eu

status() {
	curl --silent --show-error --max-time 20 --noproxy '*' ${CERTIFICATE:+--cacert "$CERTIFICATE"} \
		--output /dev/null --write-out '%{http_code}' "$@" "$URL"
}

code=$(printf 'Authorization: Basic %s\n' "$(printf %s:%s "$USER_NAME" "$PASSWORD" | base64 -w 0)" | status --header @-)
if [ "$code" != 200 ]; then
	echo "$URL answers with status $code" >&2
	exit 1
fi
if [ "$(status)" != 401 ]; then
	echo "$URL asks for no password" >&2
	exit 1
fi
