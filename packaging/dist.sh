#!/usr/bin/env bash
# Writes an archive for each platform into dist/, a Debian package for each Linux, and their checksums.
# Usage: dist.sh OS/ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."

nfpm_version=2.45.2
tools=${XDG_CACHE_HOME:-$HOME/.cache}/lipari-tools/nfpm-$nfpm_version
if [[ ! -x $tools/nfpm ]]; then
	echo "Building nfpm $nfpm_version into $tools"
	GOBIN=$tools go install "github.com/goreleaser/nfpm/v2/cmd/nfpm@v$nfpm_version"
fi

VERSION=${VERSION:-$(packaging/version.sh)}
export VERSION GOFLAGS="${GOFLAGS:-$(go env GOFLAGS)} -trimpath"
rm -rf dist
mkdir dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for platform in "$@"; do
	name=lipari_${VERSION}_${platform/\//_}
	echo "== $name"
	packaging/stage.sh "$work/$name" "$platform"
	tar --create --gzip --owner=0 --group=0 --numeric-owner --file "dist/$name.tar.gz" --directory "$work" "$name"
	if [[ $platform == linux/* ]]; then
		# Debian compresses manual pages, and keeps a package's zsh completions elsewhere.
		gzip -9n "$work/$name"/share/man/man1/*
		mv "$work/$name"/share/zsh/{site-functions,vendor-completions}
		ARCH=${platform#*/} STAGE=$work/$name "$tools/nfpm" package --config packaging/nfpm.yaml --packager deb --target dist/
	fi
	rm -rf "${work:?}/$name"
done
(cd dist && sha256sum lipari_* >SHA256SUMS)
