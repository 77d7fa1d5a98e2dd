#!/bin/sh
# The web server sees only MediaWiki's entry points and assets, and neither its installer nor its libraries.
set -eu

mkdir -p /var/www/mediawiki
for name in api.php img_auth.php index.php load.php opensearch_desc.php rest.php thumb.php extensions resources skins; do
	ln -sfn "/usr/share/mediawiki/$name" "/var/www/mediawiki/$name"
done
# Only one replica is to run the jobs.
systemctl --quiet disable mediawiki-jobrunner.service
