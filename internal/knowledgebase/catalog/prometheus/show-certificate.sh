#!/bin/sh
openssl x509 -in /etc/prometheus/lipari/certificate.pem -fingerprint -sha256
