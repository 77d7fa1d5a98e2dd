#!/usr/bin/env bash
# Installs moto, and into $LIPARI_CACHE/lambda the part of Lambda's Node.js runtime that the examples use.
set -euo pipefail

bash "$(dirname "$0")/aws.sh"

packages=(nodejs=22)
modules=(@aws-sdk/client-sqs@3 @aws-sdk/client-dynamodb@3)
prefix=${LIPARI_CACHE:-/var/cache/lipari-test/cache}/lambda
stamp=$prefix/.installed

if [[ -f $stamp && $(<"$stamp") == "${packages[*]} ${modules[*]}" ]]; then
	exit 0
fi
echo "Installing Node.js into $prefix"
rm -rf "$prefix"
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
PATH=$prefix/bin:$PATH npm install --global --prefix "$prefix" --ignore-scripts --no-audit --no-fund --no-update-notifier "${modules[@]}"
echo "${packages[*]} ${modules[*]}" >"$stamp"
