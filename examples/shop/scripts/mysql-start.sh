#!/bin/sh
set -eu
systemctl enable mariadb
systemctl restart mariadb
