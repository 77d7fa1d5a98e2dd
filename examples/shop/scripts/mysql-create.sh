#!/bin/sh
set -eu
apt-get update -q
apt-get -o DPkg::Lock::Timeout=600 install -qy --no-install-recommends mariadb-server
printf '[mysqld]\nbind-address = 0.0.0.0\nskip-name-resolve\n' >/etc/mysql/mariadb.conf.d/90-network.cnf
version=$(dpkg-query -W -f '${Version}' mariadb-server)
export version
