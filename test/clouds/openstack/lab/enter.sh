#!/usr/bin/env bash
# enter.sh ROOT STATE SCRIPT [ARGUMENT...] runs one of the lab's scripts in the unpacked system ROOT,
# with the folder STATE as /state. Its mounts and processes end with it.
set -euo pipefail

if [[ $1 != --unshared ]]; then
	exec unshare --mount --uts --pid --mount-proc --kill-child "$0" --unshared "$@"
fi
root=$2 state=$3 script=$4
hostname lab
mkdir -p "$root"/{lab,state,dev,proc,tmp}
mount --bind -o ro "$(dirname "$0")" "$root/lab"
mount --bind "$state" "$root/state"
mount --rbind /dev "$root/dev"
mount --rbind /proc "$root/proc"
mount -t tmpfs tmpfs "$root/tmp"
exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp LANG=C.UTF-8 \
	chroot "$root" /usr/bin/python3 "/lab/$script" "${@:5}"
