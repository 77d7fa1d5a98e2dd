#!/bin/sh
# Says which server this machine can run. A container cannot use the kernel's, even if it is there.
set -eu

server=ganesha
if ! systemd-detect-virt --quiet --container && { grep -qw nfsd /proc/filesystems || modprobe nfsd 2>/dev/null; }; then
	server=kernel
fi
echo "server=$server" >>"$LIPARI_OUTPUT"
