#!/bin/sh
# Prints what Lipari needs to know of a host, and changes nothing. It runs as the user who logs in.
PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C
claim=/var/lib/lipari-host
say() { printf 'lipari-host: %s=%s\n' "$1" "$2"; }
echo

say user "$(id -un)"
if [ "$(id -u)" != 0 ] && ! refusal=$(sudo -n -H -- /bin/sh -c : 2>&1); then
	say sudo "$(printf '%s' "${refusal:-sudo refused}" | tr '\n' ' ')"
fi
# shellcheck source=/dev/null
say system "$([ ! -r /etc/os-release ] || . /etc/os-release; echo "${ID:-$(uname -s)}${VERSION_ID:+-$VERSION_ID}")"
say architecture "$(dpkg --print-architecture 2>/dev/null || uname -m)"
[ ! -d /run/systemd/system ] || say init systemd
say cores "$(nproc)"
say memory "$(sed -n 's/^MemTotal: *\([0-9]*\) kB/\1/p' /proc/meminfo)"
# What Lipari itself puts on the disk must not count against it.
say disk "$(cat "$claim/disk" 2>/dev/null || df -k --output=avail /var/lib | tail -n 1)"
say owner "$(cat "$claim/owner" 2>/dev/null)"
say addresses "$(echo "${SSH_CONNECTION:-}" | cut -d ' ' -f 3) $(hostname -I 2>/dev/null)"
[ ! -c /dev/fuse ] || say feature fuse
case $(stat -f -c %T /srv 2>/dev/null) in
'' | overlay* | tmpfs | ramfs | nfs* | fuse*) ;;
*) say feature volume ;;
esac
systemd-detect-virt --quiet --container || say feature file-handles
