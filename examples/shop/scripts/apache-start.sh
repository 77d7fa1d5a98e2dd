#!/bin/sh
set -eu
systemctl enable apache2
systemctl restart apache2
