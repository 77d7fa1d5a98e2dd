#!/bin/sh
# Debian has Apache show the whole of MediaWiki a second time, at /mediawiki. Turned off in this way,
# that stays off when the package is upgraded.
[ ! -e /etc/apache2/conf-enabled/mediawiki.conf ] || a2disconf --quiet mediawiki
