#!/bin/sh
# The user has the same number on every machine, since replicas share files.
set -eu

number=60900
if ! id app >/dev/null 2>&1; then
	getent group app >/dev/null || groupadd --gid $number app
	useradd --uid $number --gid app --home-dir /var/cache/app --no-create-home --shell /usr/sbin/nologin -K UID_MAX=$number app
fi
if [ "$(id -u app):$(id -g app)" != $number:$number ]; then
	echo 'this machine already has a user or a group "app" of its own; rename it' >&2
	exit 1
fi
