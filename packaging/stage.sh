#!/usr/bin/env bash
# Builds Lipari for one platform, and lays it out in a folder as under a prefix.
# Usage: stage.sh FOLDER [OS/ARCH]
set -euo pipefail
stage=$(mkdir -p "$1" && cd "$1" && pwd)
cd "$(dirname "$0")/.."
platform=${2:-$(go env GOHOSTOS)/$(go env GOHOSTARCH)}
version=${VERSION:-$(packaging/version.sh)}
umask 022
export CGO_ENABLED=0

build() {
	GOOS=${1%/*} GOARCH=${1#*/} go build -o "$stage/$3" \
		-ldflags="-s -w -X $(go list -m)/internal/programs.release=$version" "./cmd/$2"
}

build "$platform" lipari bin/lipari
if [[ $platform == linux/* ]]; then
	build "$platform" lipari-supervisor lib/lipari/lipari-supervisor
fi
for arch in amd64 arm64; do
	for program in lipari-agent lipari-nfsmount; do
		build "linux/$arch" "$program" "lib/lipari/$program-linux-$arch"
	done
done

GOOS='' GOARCH='' go run ./internal/cli/manual "$stage/share"

notices() {
	local module folder file
	for file in internal/web/internal/static/files/vendor/*.LICENSE; do
		printf '==== %s\n\n%s\n\n' "$(basename "$file" .LICENSE)" "$(<"$file")"
	done
	{
		echo "Go $(go env GOROOT)"
		for os in linux "${platform%/*}"; do
			GOOS=$os go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/...
		done | sort -u
	} | while read -r module folder; do
		find "$folder/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort | while read -r file; do
			printf '==== %s: %s\n\n%s\n\n' "$module" "${file##*/}" "$(<"$file")"
		done
	done
}

documents=$stage/share/doc/lipari
mkdir -p "$documents"
cp -R LICENSE NOTICE README.md docs examples "$documents"
notices >"$documents/THIRD-PARTY-NOTICES"
