#!/bin/bash
# Keeps the certificate that HAProxy serves. DO is one of:
#   prepare   see that HAProxy has one to start with; "prepared" checks that
#   obtain    get one if the settings ask for another than the present one
#   renew     the same, and also if two thirds of its life have passed; "force" always does
#   served    check that the wanted one is served
#   report    say how long the served one lasts
#   forget    remove all of it
set -euo pipefail
umask 077

readonly state=/var/lib/https client=https-acme day=86400
readonly site=$state/site.pem

if [ "$DO" = forget ]; then
	rm -rf "$state"
	if id "$client" >/dev/null 2>&1; then
		userdel "$client"
	fi
	exit 0
fi

DEPLOYMENT='' DOMAINS='' HOSTS='' ISSUER='' CHAIN='' KEY=''
ACME_DIRECTORY='' ACME_DIRECTORY_AUTHORITY='' ACME_ACCEPT_TERMS='' ACME_EMAIL=''
# shellcheck source=/dev/null
. /etc/haproxy/certificate.conf

fail() {
	echo "$*" >&2
	exit 1
}

# Prints the subject alternative names.
names() {
	local host
	for host in $DOMAINS $HOSTS; do
		host=${host%:[0-9]*}
		if [[ $host =~ ^[0-9.]+$ ]]; then
			echo "IP:$host"
		elif [[ $host != *:* ]]; then
			echo "DNS:$host"
		fi
	done | awk '!seen[$0]++' | paste -sd,
}

# Prints a digest of all that decides which certificate is wanted, and of the one in place.
stamp() {
	{ echo "$ISSUER $ACME_DIRECTORY $CHAIN $(names)" && cat "$site"; } 2>/dev/null | sha256sum
}

wanted() {
	[ -s "$site" ] && [ "$(stamp)" = "$(cat "$state/stamp" 2>/dev/null)" ]
}

served() {
	{ timeout 4 openssl s_client -connect 127.0.0.1:443 </dev/null || true; } 2>/dev/null | openssl x509 2>/dev/null
}

in_use() {
	[ "$(served)" = "$(openssl x509 -in "$site")" ]
}

# Sets "ends", and the seconds of "life" and those "left", for the certificate on the standard input.
measure() {
	local dates
	dates=$(openssl x509 -noout -dates)
	ends=$(date -d "$(sed -n 's/^notAfter=//p' <<<"$dates")" +%s)
	life=$((ends - $(date -d "$(sed -n 's/^notBefore=//p' <<<"$dates")" +%s)))
	left=$((ends - $(date +%s)))
}

due() {
	measure <"$site"
	[ "$ISSUER" != own ] && ((left < life / 3))
}

request() {
	openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$work/key"
	openssl req -new -key "$work/key" -subj "$1" -addext "subjectAltName=$(names)" -out "$work/request"
}

# Each issue_ function leaves a key and its chain in the work folder.
issue_own() {
	echo "$KEY" >"$work/key"
	echo "$CHAIN" >"$work/chain"
}

issue_private() {
	request "/O=$DEPLOYMENT"
	echo "$KEY" >"$work/authority.key"
	echo "$CHAIN" >"$work/authority"
	printf '%s\n' "subjectAltName=$(names)" basicConstraints=critical,CA:FALSE keyUsage=critical,digitalSignature \
		extendedKeyUsage=serverAuth >"$work/extensions"
	openssl x509 -req -in "$work/request" -CA "$work/authority" -CAkey "$work/authority.key" -days 90 \
		-set_serial "0x$(openssl rand -hex 16)" -extfile "$work/extensions" -out "$work/chain" 2>"$work/log" ||
		fail "the private authority cannot sign: $(cat "$work/log")"
	echo "$CHAIN" >>"$work/chain"
}

# The client runs without privileges, and never sees the site's key. HAProxy answers the challenges.
issue_acme() {
	[ "$ACME_ACCEPT_TERMS" = true ] || fail "the design does not accept the ACME authority's terms"
	local home=$work/client server=${ACME_DIRECTORY#https://} trust=()
	server=${server%%/*}
	local keys=$home/accounts/${server/:/_}/$ACME_EMAIL/keys
	request /
	mkdir -p "$keys"
	cp "$work/request" "$home"
	openssl ec -out "$keys/$ACME_EMAIL.key" <<<"$KEY" 2>/dev/null
	if [ -n "$ACME_DIRECTORY_AUTHORITY" ]; then
		echo "$ACME_DIRECTORY_AUTHORITY" >"$home/trusted"
		trust=("LEGO_CA_CERTIFICATES=$home/trusted")
	fi
	id "$client" >/dev/null 2>&1 || useradd --system --home-dir /nonexistent --shell /usr/sbin/nologin "$client"
	chown -R "$client" "$home"
	chmod 711 "$work"
	echo "waiting for $server to issue a certificate for $DOMAINS"
	if ! (cd "$home" && timeout 8m setpriv --reuid "$client" --regid nogroup --clear-groups --no-new-privs env "${trust[@]}" \
		lego --server "$ACME_DIRECTORY" --accept-tos --email "$ACME_EMAIL" --path "$home" --csr request \
		--http --http.webroot "$home" run) >"$work/log" 2>&1 </dev/null 9>&-; then
		tail -n 8 "$work/log" >&2
		fail "$server gave no certificate for $DOMAINS; each name must lead to this front, on port 80"
	fi
	find "$home/certificates" -type f -name '*.crt' ! -name '*.issuer.crt' -exec cat {} + >"$work/chain"
}

# Until the authority has answered, HAProxy starts with a certificate that nobody trusts.
issue_provisional() {
	request "/O=$DEPLOYMENT"
	openssl x509 -req -in "$work/request" -key "$work/key" -days 1 -copy_extensions copy -out "$work/chain" 2>/dev/null
}

# Replaces a file at once, so that a power cut leaves the old one or the new.
put() {
	cat >"$1.new"
	sync "$1.new"
	mv "$1.new" "$1"
}

issue() {
	"issue_$1"
	[ "$(openssl x509 -in "$work/chain" -noout -pubkey)" = "$(openssl pkey -in "$work/key" -pubout)" ] ||
		fail "the new certificate does not match its key"
	cat "$work/chain" "$work/key" | put "$site"
	if [ "$1" = "$ISSUER" ]; then
		stamp | put "$state/stamp"
		echo "has a new certificate for $(names)"
	fi
}

base64url() {
	basenc --base64url | tr -d '=\n'
}

# Prints HAProxy's answer to a challenge: the token, and the thumbprint of the account (RFC 7638).
challenge() {
	openssl pkey -pubout -outform DER -out "$work/public" <<<"$KEY"
	[ "$(stat -c %s "$work/public")" = 91 ] || fail "acme_account_key must be a P-256 key"
	local x y
	x=$(tail -c 64 "$work/public" | head -c 32 | base64url)
	y=$(tail -c 32 "$work/public" | base64url)
	printf '%%[path,field(4,/)].'
	printf '{"crv":"P-256","kty":"EC","x":"%s","y":"%s"}' "$x" "$y" | openssl dgst -sha256 -binary | base64url
}

sound() {
	openssl x509 -in "$site" -noout 2>/dev/null && openssl pkey -in "$site" -noout 2>/dev/null
}

prepare() {
	if [ "$ISSUER" != acme ]; then
		wanted || issue "$ISSUER"
		echo thumbprint=none >>"$LIPARI_OUTPUT"
		return
	fi
	sound || issue provisional
	challenge >"$work/challenge"
	echo "thumbprint=$(cut -d. -f2 "$work/challenge")" >>"$LIPARI_OUTPUT"
	if ! cmp -s "$work/challenge" "$state/challenge"; then
		: >"$state/reload-due"
		put "$state/challenge" <"$work/challenge"
	fi
	if [ -e "$state/reload-due" ]; then
		systemctl try-reload-or-restart haproxy
		rm "$state/reload-due"
	fi
}

report() {
	local certificate summary remedy='renewal has failed: see "journalctl -u https-renew"'
	if ! certificate=$(served); then
		echo "none is served on port 443"
		exit 2
	fi
	measure <<<"$certificate"
	summary="expires on $(date -ud "@$ends" +%F), in $((left / day)) days"
	((left > 0)) || summary="expired on $(date -ud "@$ends" +%F)"
	[ "$ISSUER" != own ] || remedy="put a new one in the design"
	if ((left > 30 * day || left > life / 4)); then
		echo "$summary"
		exit 0
	fi
	echo "$summary; $remedy"
	((left > 14 * day || left > life / 8)) && exit 1
	exit 2
}

case $DO in
report) report ;;
prepared)
	sound || fail "$site is lost or damaged"
	[ "$ISSUER" != acme ] || [ -s "$state/challenge" ] || fail "$state/challenge is lost"
	exit 0
	;;
served)
	wanted || fail "the certificate is not the one that the design asks for"
	in_use || fail "HAProxy does not serve the certificate in $site"
	exit 0
	;;
esac

mkdir -p "$state"
exec 9>"$state/lock"
flock 9
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [ "$DO" = prepare ]; then
	prepare
	exit 0
fi
if [ "$DO" = force ] || ! wanted || { [ "$DO" = renew ] && due; }; then
	issue "$ISSUER"
fi
in_use || systemctl try-reload-or-restart haproxy
