#!/bin/sh
set -eu
a2dissite -q shop
systemctl try-reload-or-restart apache2
