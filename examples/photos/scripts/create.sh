#!/bin/sh
set -eu
if ! command -v javac >/dev/null; then
	apt-get update -q
	apt-get -o DPkg::Lock::Timeout=600 install -qy --no-install-recommends default-jdk-headless
fi
