#!/bin/sh
set -eu
apt-get update -q
apt-get -o DPkg::Lock::Timeout=600 install -qy --no-install-recommends apache2 libapache2-mod-php php-cli php-mysql
a2dissite -q 000-default
