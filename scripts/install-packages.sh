#!/usr/bin/env bash
# Installs those Debian or Ubuntu packages that a purpose needs and that are missing.
# Usage: install-packages.sh run|test|clouds|team|lint|bench|bench-deploy
set -euo pipefail

for_run=(systemd-container mmdebstrap debian-archive-keyring e2fsprogs mount)
for_test=("${for_run[@]}" gcc libc6-dev iproute2 nfs-ganesha nfs-ganesha-vfs php-cli tmux
	chromium openssh-client prosody python3 python3-slixmpp git restic ansible-core)
# MySQL's client serves the tests as well, and cannot be installed beside MariaDB's.
command -v mysql >/dev/null || for_test+=(mariadb-client-core)
for_clouds=("${for_run[@]}" iproute2 nftables openssh-client prosody)
[[ -z ${LIPARI_TEST_FULL:-} ]] || for_test+=(buildah curl procps)
for_team=("${for_run[@]}" postgresql)
for_bench=(spin gcc libc6-dev python3)
for_lint=(shellcheck)
for_bench_deploy=("${for_run[@]}" ansible-core curl openssh-client)

# The packages above bring these servers. The tests start their own, so none should run on the host.
servers=(nfs-ganesha.service nfs-client.target rpcbind.service rpcbind.socket phpsessionclean.timer prosody.service nftables.service postgresql.service)
policy=/usr/sbin/policy-rc.d

is_installed() {
	dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

is_enabled() {
	systemctl --quiet is-enabled "$1" 2>/dev/null
}

# install_idle installs packages, and neither starts nor enables the servers among them.
install_idle() {
	local unit unwanted=()
	for unit in "${servers[@]}"; do
		is_enabled "$unit" || unwanted+=("$unit")
	done
	# A policy that is already there is the administrator's, and stays in charge.
	if [[ ! -e $policy && ! -L $policy ]]; then
		trap 'rm -f "$policy"' EXIT
		printf '#!/bin/sh\nexit 101\n' >"$policy"
		chmod 755 "$policy"
	fi
	apt-get -qq update || echo "Some package lists could not be updated; trying with those at hand." >&2
	DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends --no-remove "$@" </dev/null
	for unit in "${unwanted[@]}"; do
		if is_enabled "$unit"; then
			systemctl --quiet disable "$unit"
		fi
	done
}

purpose=${1:-}
case $purpose in
run) wanted=("${for_run[@]}") ;;
test) wanted=("${for_test[@]}") ;;
clouds) wanted=("${for_clouds[@]}") ;;
team) wanted=("${for_team[@]}") ;;
lint) wanted=("${for_lint[@]}") ;;
bench) wanted=("${for_bench[@]}") ;;
bench-deploy) wanted=("${for_bench_deploy[@]}") ;;
*)
	echo "usage: $0 run|test|clouds|team|lint|bench|bench-deploy" >&2
	exit 2
	;;
esac

if ! command -v apt-get >/dev/null; then
	echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: ${wanted[*]}" >&2
	exit 0
fi

missing=()
for package in "${wanted[@]}"; do
	is_installed "$package" || missing+=("$package")
done
if ((${#missing[@]} == 0)); then
	exit 0
elif ((EUID == 0)); then
	echo "Installing ${missing[*]}" >&2
	install_idle "${missing[@]}"
elif command -v sudo >/dev/null; then
	echo "These packages are missing, and installing them takes sudo: ${missing[*]}" >&2
	exec sudo -- "$0" "$purpose"
else
	echo "cannot install ${missing[*]}: there is no sudo; as root, run: $0 $purpose" >&2
	exit 1
fi
