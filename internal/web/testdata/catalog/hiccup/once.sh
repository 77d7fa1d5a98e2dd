#!/bin/sh
if [ ! -e /var/lib/hiccup ]; then
	touch /var/lib/hiccup
	echo '<b id="markup">not this time</b>'
	exit 1
fi
