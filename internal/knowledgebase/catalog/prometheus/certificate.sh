#!/bin/sh
# Signs a certificate for HOST, which may have a port, and for ADDRESSES, unless the one there is has
# just those names and a year to run. Prometheus reads it anew for every connection.
set -eu
cd /etc/prometheus/lipari

names=$(for name in 127.0.0.1 localhost "$(echo "$HOST" | sed -E 's/:[0-9]+$//; s/[][]//g')" $ADDRESSES; do
	case $name in
	'') ;;
	*:*) echo "IP:$name" ;;
	*[!0-9.]*) echo "DNS:$name" ;;
	*) echo "IP:$name" ;;
	esac
done | sort -u | paste -s -d ,)

if [ -s key.pem ] && [ "$(cat names 2>/dev/null)" = "$names" ] && openssl x509 -in certificate.pem -noout -checkend 31536000 >/dev/null 2>&1; then
	exit
fi

umask 027
# The key stays, so that the certificate and the key never disagree.
if [ ! -s key.pem ]; then
	openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key.new
	chgrp prometheus key.new
	chmod 0640 key.new
	sync key.new
	mv key.new key.pem
fi
openssl req -x509 -new -key key.pem -days 3650 -subj /CN=Prometheus -out certificate.new \
	-addext "subjectAltName=$names" -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth
chgrp prometheus certificate.new
sync certificate.new
mv certificate.new certificate.pem
echo "$names" >names
