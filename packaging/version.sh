#!/bin/sh
# Prints the version of this checkout, in a form that Debian sorts rightly.
set -eu
cd "$(dirname "$0")/.."

if described=$(git describe --tags --match 'v[0-9]*' 2>/dev/null); then
	echo "${described#v}" | sed -E 's/-([0-9]+)-g([0-9a-f]+)$/+\1.\2/'
elif commit=$(git rev-parse --short HEAD 2>/dev/null); then
	echo "0.0.0+$(git rev-list --count HEAD).$commit"
else
	echo 0.0.0
fi
