#!/bin/sh
# Has every PHP on the machine, of whatever version, read the snippet (DO=link) or not (DO=unlink).
# PHP passes over a link that leads nowhere.
set -eu

for folder in /etc/php/*/*/conf.d; do
	if [ "$DO" = link ]; then
		ln -sf /etc/php/snippet.ini "$folder/99-snippet.ini"
	else
		rm -f "$folder/99-snippet.ini"
	fi
done
