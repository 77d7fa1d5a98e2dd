#!/bin/sh
rm -rf /var/www/mediawiki /usr/local/lib/lipari-mediawiki
