#!/bin/sh
# Ganesha's packages bring a mount that only the kernel's NFS can make, and that would fail at boot.
set -eu

if ! grep -qw rpc_pipefs /proc/filesystems; then
	systemctl --quiet mask run-rpc_pipefs.mount
fi
