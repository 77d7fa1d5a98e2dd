#!/usr/bin/env bash
# Tests several controllers on a real PostgreSQL and a real Temporal. With "bench", measures them.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -z ${LIPARI_TEST_POSTGRES:-} ]]; then
	exec scripts/team/with-servers.sh scripts/test-team.sh "$@"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0
go build -ldflags='-s -w' -o "$work/bin/" ./cmd/...
go test -c -o "$work/team.test" ./test/team

if [[ ${1:-} == bench ]]; then
	(cd test/team && LIPARI_PROGRAMS=$work/bin "$work/team.test" -test.run '^$' -test.bench . -test.benchtime 1x -test.timeout 60m)
	exit
fi

# The store's tests crash the server, so they run alone. The assistant's hand each run over after every step.
go test -count 1 ./internal/store
go test -count 1 -short -timeout 60m ./internal/assistant ./internal/temporal ./test/homes

# Real machines need root. All is compiled as the user, so that nothing in the user's Go folders comes to belong to root.
settings=("PATH=$PATH:/usr/sbin:/sbin" "LIPARI_PROGRAMS=$work/bin" "LIPARI_CACHE=${LIPARI_CACHE:-/var/cache/lipari-test/cache}")
for name in "${!LIPARI_TEST_@}"; do
	settings+=("$name=${!name}")
done
as_root=()
((EUID == 0)) || as_root=(sudo -H)
(cd test/team && "${as_root[@]}" env "${settings[@]}" "$work/team.test" -test.v -test.parallel 4 -test.timeout 30m)
