#!/bin/sh
set -eu

# Once it is there, the folder may be a file server's, which root must not touch.
install -d /var/lib/mediawiki-files
[ -e /var/lib/mediawiki-files/uploads ] || install -d -m 0750 -o www-data -g www-data /var/lib/mediawiki-files/uploads
cd /
exec setpriv --reuid www-data --regid www-data --init-groups php /usr/local/lib/lipari-mediawiki/install.php
