#!/bin/sh
# Says which client this machine can run. A container cannot rely on the kernel's.
set -eu

client=fuse
if ! systemd-detect-virt --quiet --container && { grep -qw nfs4 /proc/filesystems || modprobe nfsv4 2>/dev/null; }; then
	client=kernel
fi
echo "client=$client" >>"$LIPARI_OUTPUT"
