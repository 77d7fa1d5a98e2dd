#!/bin/sh
# Apache listens before it has loaded PHP and written this file. A reload in between starts a second one.
if [ ! -s /run/apache2/apache2.pid ]; then
	echo "Apache has not finished starting" >&2
	exit 1
fi
