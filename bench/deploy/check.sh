#!/bin/sh
# Passes if the farm at URL works: its page is served and then cached, the administrator can sign
# in, and a file that is uploaded through one replica comes back from each.
# Usage: check.sh URL <PASSWORD
set -eu

url=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "the site at $url $1" >&2
	exit 1
}

visit() { curl --silent --show-error --fail --noproxy '*' --max-time 60 "$@"; }

# A request with a cookie passes the cache, and the replicas take such requests in turn.
as_admin() { visit --cookie "$scratch/cookies" --cookie-jar "$scratch/cookies" "$@"; }

visit "$url/" | grep -F '<title>My blog' >/dev/null || fail "does not show its title"
visit --output /dev/null --dump-header - "$url/" | grep -qi '^x-cache: hit' || fail "is not cached"

tr -d '\n' | as_admin --output /dev/null --data log=admin --data-urlencode pwd@- "$url/wp-login.php"
nonce=$(as_admin "$url/wp-admin/admin-ajax.php?action=rest-nonce") || fail "does not let the administrator in"

text="uploaded at $(date +%s%N)"
file=$(as_admin --header "X-WP-Nonce: $nonce" --header 'Content-Disposition: attachment; filename=note.txt' \
	--header 'Content-Type: text/plain' --data-binary "$text" "$url/?rest_route=/wp/v2/media&_fields=source_url" |
	sed 's/.*"source_url":"\([^"]*\)".*/\1/; s/\\//g')
for _ in 1 2 3 4; do
	[ "$(as_admin "$file")" = "$text" ] || fail "does not serve an upload from every replica"
done
