#!/bin/sh
set -eu
a2ensite -q shop
systemctl reload apache2
