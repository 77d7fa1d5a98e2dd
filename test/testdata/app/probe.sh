#!/bin/bash
# Uses, from inside the program's confinement, all that the program is given.
set -eux

[ "$(id -un)" = app ]
if touch changed || touch /etc/changed || cat /opt/app/source.zip; then
	exit 1
fi
touch tmp/scratch
[ "$(cat exports/seed.txt)" = seed ]
[ "$(printf %s "$API_KEY" | sha256sum)" = "$API_KEY_SUM  -" ]

python3 - <<'END'
import os, socket, urllib.parse, pymysql, redis

url = urllib.parse.urlsplit(os.environ["MYSQL_URL"])
pymysql.connect(host=url.hostname, port=url.port, user=url.username, password=url.password, database=url.path[1:]).ping()
assert redis.from_url(os.environ["REDIS_URL"]).incr("probes") > 0
with socket.create_connection(tuple(os.environ["MEMCACHED_SERVERS"].split(":"))) as cache:
    cache.sendall(b"version\r\n")
    assert cache.recv(100).startswith(b"VERSION")
END
printf 'Subject: probe\n\nHello\n' | timeout 20 sendmail -f "$MAIL_FROM" reader@example.invalid
echo "$RELEASE" >>exports/migrations
