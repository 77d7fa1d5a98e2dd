#!/usr/bin/env bash
# Checks the exported Go API against its record in api/. With --renew it records additions.
# An incompatible change fails either way.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ $# -gt 1 || ${1:---renew} != --renew ]]; then
	echo "usage: scripts/api.sh [--renew]" >&2
	exit 2
fi

export CGO_ENABLED=0
version=v0.0.0-20261121134650-e1094eeca1b5
# It reads the compiler's output, so it is built for each version of Go.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/lipari-tools/apidiff-$version-$(go env GOVERSION)
if [[ ! -x $tools/apidiff ]]; then
	echo "Building apidiff into $tools"
	GOBIN=$tools go install "golang.org/x/exp/cmd/apidiff@$version"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
module=$(go list -m)

# compile turns a folder of records into a module, and that into a file that apidiff reads.
compile() {
	local records=$1 root=$work/$2 record path
	mkdir "$root"
	grep -E '^(module|go) ' go.mod >"$root/go.mod"
	for record in "$records"/*.go.txt; do
		path=$(sed -n 's|^package .* // import "\(.*\)"$|\1|p' "$record")
		mkdir -p "$root${path#"$module"}"
		cp "$record" "$root${path#"$module"}/api.go"
	done
	(cd "$root" && GOWORK=off go build ./... && GOWORK=off "$tools/apidiff" -m -w "$root.export" "$module")
}

mkdir "$work/now"
go run ./internal/apirecord "$work/now"
compile api old
compile "$work/now" new

broken=$("$tools/apidiff" -m -incompatible "$work/old.export" "$work/new.export")
if [[ -n $broken ]]; then
	printf '%s\n%s\n' "$broken" "these changes would break programs that use the API; undo them, and add a new name instead"
	exit 1
fi

if (($# == 1)); then
	cp "$work"/now/* api/
	exit
fi
for record in "$work"/now/*; do
	diff -uN "api/${record##*/}" "$record" || {
		echo 'the API has grown; if that is to be kept for ever, run "scripts/api.sh --renew"'
		exit 1
	}
done
