#!/bin/sh
# Has the folder "next" served, by replacing one link. The version before stays for pages that are still open.
set -eu
cd /var/www/static-site

if [ -n "$FALLBACK" ] && [ ! -f "next/$FALLBACK" ]; then
	echo "the site has no file $FALLBACK to be its fallback" >&2
	exit 1
fi
if [ ! -f next/index.html ] && [ ! -f next/index.htm ]; then
	echo "the site has no index.html at its top, so / is not found"
fi

old=$(readlink current || true)
if [ -n "$old" ] && diff --recursive --brief --no-dereference next "$old" >/dev/null 2>&1; then
	rm -rf next
	exit 0
fi
new=$(mktemp -d version-XXXXXXXX)
mv -T next "$new"
sync --file-system .
point() { ln -sfn "$2" link && mv -T link "$1"; }
point previous "${old:-$new}"
point current "$new"
sync .
find . -mindepth 1 -maxdepth 1 -name 'version-*' ! -name "$new" ! -name "${old:-$new}" -exec rm -rf {} +
