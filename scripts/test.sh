#!/usr/bin/env bash
# Runs the quick tests under the race detector, then every test, as root.
set -euo pipefail
cd "$(dirname "$0")/.."

echo "== Quick tests, under the race detector"
raced=(./...)
if [[ -z ${LIPARI_TEST_FULL:-} ]]; then
	# The packages that link the clouds' clients take a quarter of an hour to build and run this way.
	raced=(./internal/{agent,fleet,nfsmount,offsite,provider/local,runner,sshlink,store,xmpp,xmpplink}/...)
fi
CGO_ENABLED=1 go test -short -race -timeout 30m "${raced[@]}"

echo "== All tests, real machines included"
scratch=/var/cache/lipari-test
export CGO_ENABLED=0 LIPARI_CACHE=${LIPARI_CACHE:-$scratch/cache}

as_root=()
if ((EUID != 0)); then
	echo "Real machines need root, so the tests are compiled as you and run through sudo."
	sudo -v
	# The run outlasts sudo's memory of the password.
	while sleep 60 && sudo -nv; do :; done >/dev/null 2>&1 &
	trap 'kill $! 2>/dev/null' EXIT
	# Tests that build programs get a build cache of their own, and can only read the modules, so
	# that nothing in the user's Go folders comes to belong to root.
	go mod download
	settings=(
		"PATH=$(go env GOROOT)/bin:$PATH:/usr/sbin:/sbin" "GOMODCACHE=$(go env GOMODCACHE)" "GOCACHE=$scratch/go-build"
		GOPROXY=off GOFLAGS=-buildvcs=false GOTOOLCHAIN=local CGO_ENABLED=0
	)
	for name in "${!LIPARI_@}"; do
		settings+=("$name=${!name}")
	done
	as_root=(-exec "sudo -H env $(printf '"%s" ' "${settings[@]}")")
fi

# Machines that boot side by side on a small host miss their deadlines, so their packages take turns.
booting='/(test|test/(agents|chat|tosca)|internal/(web|sshlink|provider/local|nfsmount))$'
mapfile -t alone < <(go list ./... | grep -E "$booting")
mapfile -t together < <(go list ./... | grep -Ev "$booting")
status=0
go test "${as_root[@]}" -count 1 -timeout 60m "${together[@]}" || status=1
go test "${as_root[@]}" -p 1 -count 1 -timeout 120m "${alone[@]}" || status=1
exit $status
