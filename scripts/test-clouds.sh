#!/usr/bin/env bash
# Tests the providers of machines against servers that it installs and starts, and real guests.
# Each suite runs itself in a network namespace with no way out.
# Usage: test-clouds.sh [rig|hosts|aws|serverless|openstack]...
set -euo pipefail
cd "$(dirname "$0")/.."

suites=("$@")
((${#suites[@]} > 0)) || suites=(rig hosts aws serverless openstack)
for suite in "${suites[@]}"; do
	if [[ ! -d test/clouds/$suite && $suite != rig ]]; then
		echo "there is no suite $suite; choose from: rig hosts aws serverless openstack" >&2
		exit 2
	fi
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0
settings=("PATH=$PATH:/usr/sbin:/sbin" LIPARI_TEST_CLOUDS=1 "LIPARI_PROGRAMS=$work/bin"
	"LIPARI_CACHE=${LIPARI_CACHE:-/var/cache/lipari-test/cache}" "LIPARI_TEST_FULL=${LIPARI_TEST_FULL:-}")

# All is compiled as the user, so that nothing in the user's Go folders comes to belong to root.
as_root() {
	if ((EUID == 0)); then
		env "${settings[@]}" "$@"
	else
		sudo -H env "${settings[@]}" "$@"
	fi
}

run_suite() {
	local suite=$1 folder=test/clouds/$1
	[[ $suite != rig ]] || folder=test/internal/rig
	if [[ -f scripts/clouds/$suite.sh ]]; then
		as_root bash "scripts/clouds/$suite.sh" || return
	fi
	if [[ $suite == serverless || $suite == openstack && ${LIPARI_TEST_FULL:-} == 1 ]]; then
		as_root bash scripts/clouds/serverless.sh && go build -C test/internal/emulated/kumo -o "$work/bin/" || return
	fi
	go test -c -o "$work/$suite.test" "./$folder" || return
	(cd "$folder" && as_root "$work/$suite.test" -test.v -test.timeout=60m)
}

scripts/install-packages.sh clouds
go build -ldflags='-s -w' -o "$work/bin/" ./cmd/...

failed=()
for suite in "${suites[@]}"; do
	echo "== $suite"
	start=$SECONDS
	run_suite "$suite" || failed+=("$suite")
	echo "== $suite took $((SECONDS - start)) s"
done
if ((${#failed[@]} > 0)); then
	echo "These suites failed: ${failed[*]}" >&2
	exit 1
fi
