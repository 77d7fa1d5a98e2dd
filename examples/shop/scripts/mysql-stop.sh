#!/bin/sh
set -eu
systemctl disable --now mariadb
