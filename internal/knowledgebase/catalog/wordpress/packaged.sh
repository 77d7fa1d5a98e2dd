#!/bin/sh
# Keeps Debian's packages out of wp-content (DO=bar), or lets them in again (DO=admit). The folder may
# be on a file server that refuses root, where an upgrade would fail.
set -eu

rule=/etc/dpkg/dpkg.cfg.d/wordpress-content
if [ "$DO" = admit ]; then
	rm -f "$rule"
	if [ -e /usr/bin/wp-setup.debian ]; then
		rm -f /usr/bin/wp-setup
		dpkg-divert --quiet --local --rename --remove /usr/bin/wp-setup
	fi
elif [ ! -e "$rule" ]; then
	dpkg-divert --quiet --local --rename --divert /usr/bin/wp-setup.debian --add /usr/bin/wp-setup
	ln -sf /bin/true /usr/bin/wp-setup
	# These links would be copied to the file server, over an imported theme of the same name.
	mountpoint -q /var/lib/wordpress/wp-content || /usr/bin/wp-setup.debian --purge-wp-content >/dev/null
	echo 'path-exclude=/var/lib/wordpress/wp-content/*' >"$rule"
fi
