#!/usr/bin/env bash
# Installs moto, which emulates AWS, from conda-forge into $LIPARI_CACHE/moto.
set -euo pipefail

packages=(moto=5.1.22 flask flask-cors)
prefix=${LIPARI_CACHE:-/var/cache/lipari-test/cache}/moto
stamp=$prefix/.installed

if [[ -f $stamp && $(<"$stamp") == "${packages[*]}" ]]; then
	exit 0
fi
if ! command -v micromamba >/dev/null; then
	echo "cannot install moto: micromamba is not on PATH; install micromamba, then run this again" >&2
	exit 1
fi
echo "Installing moto into $prefix"
rm -rf "$prefix"
mkdir -p "$(dirname "$prefix")"
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
echo "${packages[*]}" >"$stamp"
