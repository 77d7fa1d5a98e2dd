#!/bin/sh
set -eu
mariadb -e "CREATE DATABASE IF NOT EXISTS ${name:?}"
mariadb "$name" <"${schema:?}"
