#!/bin/sh
# Gives wp-content its folders, and a link to each of Debian's themes and plugins whose name is free.
set -eu

as_owner() { setpriv --reuid www-data --regid www-data --clear-groups "$@"; }

content=/var/lib/wordpress/wp-content
as_owner mkdir -p "$content/uploads" "$content/plugins" "$content/themes" "$content/languages"
for packaged in /usr/share/wordpress/wp-content/*/*; do
	link=$content/${packaged#/usr/share/wordpress/wp-content/}
	# Another replica may be doing the same.
	as_owner test -e "$link" -o -L "$link" || as_owner ln -sT "$packaged" "$link" 2>/dev/null || as_owner test -L "$link"
done
