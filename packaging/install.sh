#!/usr/bin/env bash
# Installs Lipari under a prefix, or removes it. Only the copying is done through sudo, if it must be.
# Usage: install.sh [--remove] PREFIX
set -euo pipefail

remove=
if [[ $1 == --remove ]]; then
	remove=1
	shift
fi
prefix=$1

existing=$prefix
while [[ ! -e $existing ]]; do
	existing=$(dirname "$existing")
done
as_owner() {
	if [[ -w $existing ]]; then "$@"; else sudo "$@"; fi
}

if [[ -z $remove ]]; then
	stage=$(mktemp -d)
	trap 'rm -rf "$stage"' EXIT
	"$(dirname "$0")/stage.sh" "$stage"
fi

# What an earlier version left goes first. A program that is running keeps its file.
as_owner rm -rf "$prefix"/{bin/lipari,lib/lipari,share/doc/lipari} "$prefix"/share/man/man1/lipari{,-*}.1 \
	"$prefix"/share/{bash-completion/completions/lipari,zsh/site-functions/_lipari,fish/vendor_completions.d/lipari.fish}
if [[ -z $remove ]]; then
	umask 022
	as_owner mkdir -p "$prefix"
	as_owner cp -R "$stage"/* "$prefix"
	echo "Installed $prefix/bin/lipari"
fi
