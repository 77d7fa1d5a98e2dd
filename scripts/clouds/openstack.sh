#!/usr/bin/env bash
# Unpacks Debian's OpenStack services into a cached folder, makes their databases, and prints the
# folder. Nothing is installed on the host. It needs root and mmdebstrap.
set -euo pipefail

lab=$(cd "$(dirname "$0")/../../test/clouds/openstack/lab" && pwd)
cache=${LIPARI_CACHE:-/var/cache/lipari-test/cache}/openstack-bookworm
root=$cache/root
packages=python3-keystone,python3-glance,python3-placement,python3-neutron,python3-nova
packages+=,glance-common,neutron-common,nova-common,grep,libc-bin,netbase

# host_archive prints where the host gets Debian's own packages, if it does.
host_archive() {
	# shellcheck disable=SC2016 # apt expands these fields
	apt-get indextargets --format '$(ORIGIN)|$(LABEL)|$(REPO_URI)' |
		awk -F'|' '$1 == "Debian" && $2 == "Debian" && $3 ~ /^https?:/ && !found++ {print $3}'
}

# The packages are unpacked but not configured, which saves minutes: their scripts would only set up
# services and compile Python that the lab never loads.
unpack() {
	local archive options=()
	archive=$(host_archive)
	while read -r option; do
		options+=("--aptopt=$option")
	done < <(apt-config dump | grep -E '^Acquire::(https?::Proxy|Check-Valid-Until|Check-Date)' || true)
	rm -rf "$root.partial"
	mmdebstrap --mode=root --variant=extract --include="$packages" "${options[@]}" \
		--keyring=/usr/share/keyrings/debian-archive-keyring.gpg bookworm "$root.partial" ${archive:+"$archive"}
	echo 'root:x:0:0::/root:/bin/false' >"$root.partial/etc/passwd"
	echo 'root:x:0:' >"$root.partial/etc/group"
	echo '127.0.0.1 localhost lab' >"$root.partial/etc/hosts"
	chroot "$root.partial" /sbin/ldconfig
	mv "$root.partial" "$root"
}

make_databases() {
	rm -rf "$cache/state" "$cache/stamp"
	mkdir "$cache/state"
	timeout 20m unshare --net "$lab/enter.sh" "$root" "$cache/state" schemas.py >"$cache/schemas.log" 2>&1 || {
		tail -n 40 "$cache/schemas.log"
		return 1
	}
	echo "$1" >"$cache/stamp"
}

mkdir -p "$cache"
exec 9>"$cache/lock"
flock 9
if [[ ! -d $root ]]; then
	echo "Unpacking OpenStack into $root" >&2
	unpack >&2
fi
stamp=$(cat "$lab/schemas.py" "$lab/settings.py" | sha256sum)
if [[ $(cat "$cache/stamp" 2>/dev/null) != "$stamp" ]]; then
	echo "Making OpenStack's databases" >&2
	make_databases "$stamp" >&2
fi
echo "$cache"
