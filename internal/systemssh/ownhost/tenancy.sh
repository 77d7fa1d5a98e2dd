#!/bin/sh
# Lipari keeps this script on a host for as long as one of its deployments has the host.
# To remove the packages that it installed, its agent and this folder, run as root:
#   sh /var/lib/lipari-host/tenancy.sh hand-back
set -eu
PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C
claim=/var/lib/lipari-host
hook=/etc/apt/apt.conf.d/90lipari-host

say() { printf '\nlipari-host: %s=%s\n' "$1" "$2"; }
owner() { cat "$claim/owner" 2>/dev/null || :; }
package_states() { dpkg-query --show --showformat='${Package} ${db:Status-Status}\n'; }

# claim OWNER DISK SCRIPT takes the host unless another has it, and says who has it then.
claim() {
	if [ ! -e "$claim" ]; then
		new=$(mktemp -d "$claim.XXXXXXXX")
		echo "$1" >"$new/owner"
		echo "$2" >"$new/disk"
		printf '%s' "$3" >"$new/tenancy.sh"
		package_states | sed -n 's/ config-files$//p' >"$new/configured-before"
		systemctl list-unit-files --no-legend --state=enabled | cut -d ' ' -f 1 >"$new/enabled-before"
		touch "$new/installed" "$new/stopped"
		chmod 755 "$new"
		sync "$new" "$new"/*
		mv -T "$new" "$claim" || rm -r "$new"
	fi
	if [ "$(owner)" = "$1" ] && [ ! -s "$hook" ]; then
		cat >"$claim/hook" <<-END
			// Notes the packages that Lipari adds, so that it can remove them. It ignores all others.
			DPkg::Pre-Install-Pkgs { "$claim/note-packages || cat >/dev/null"; };
			DPkg::Tools::Options::$claim/note-packages::Version "2";
		END
		# Apt gives a line "NAME OLD DIRECTION NEW FILE" for each package, and "-" as OLD for a new one.
		cat >"$claim/note-packages" <<-END
			#!/bin/sh
			[ "\${LIPARI_INSTALLING:-}" = 1 ] || exec cat >/dev/null
			sed -n 's/^\([^ ]*\) - < .*\.deb\$/\1/p' >>$claim/installed && sync $claim/installed
		END
		chmod 755 "$claim/note-packages"
		sync "$claim/hook" "$claim/note-packages"
		mv "$claim/hook" "$hook"
	fi
	say owner "$(owner)"
}

# review UNIT... notes the units that a task is about to stop, and lists the packages that it may remove.
review() {
	printf '%s\n' "$@" >>"$claim/stopped"
	say installed "$(tr '\n' ' ' <"$claim/installed")"
}

# dpkg_when_free leaves dpkg's words in the log. Unlike apt, dpkg never removes what was not named:
# it keeps a package that another one needs, and goes on with the rest.
dpkg_when_free() {
	tries=0
	until DEBIAN_FRONTEND=noninteractive dpkg --force-remove-reinstreq "$@" </dev/null >"$claim/log" 2>&1; do
		grep -q 'locked by another process' "$claim/log" || return 0
		if [ $((tries += 1)) -ge 240 ]; then
			grep 'locked by another process' "$claim/log" >&2
			exit 1
		fi
		sleep 2
	done
}

remove_packages() {
	sort -u "$claim/installed" >"$claim/ours"
	# shellcheck disable=SC2046 # A package's name is one word.
	for operation in --remove --purge; do
		set -- $(cat "$claim/ours")
		[ $# = 0 ] || dpkg_when_free "$operation" "$@"
		# Settings that were there before Lipari stay.
		grep -vxFf "$claim/configured-before" "$claim/installed" | sort -u >"$claim/ours"
	done
	sed 's/[.]/[.]/g; s/.*/^& /' "$claim/installed" >"$claim/patterns"
	states=$(package_states | grep -f "$claim/patterns" || :)
	# A package that had to stay must not be left marked for removal.
	echo "$states" | sed -n 's/ installed$/ install/p' | dpkg --set-selections
	broken=$(echo "$states" | grep -E ' (half-installed|half-configured|unpacked)$' || :)
	if [ -n "$broken" ]; then
		echo "dpkg could not remove these packages (see $claim/log there): $broken" >&2
		exit 1
	fi
}

restore_units() {
	sort -u "$claim/stopped" | while read -r unit; do
		if grep -qxF -e "$unit" -e "$unit.service" "$claim/enabled-before"; then
			systemctl --quiet --no-block enable --now -- "$unit" || :
		fi
	done
}

# restore_policy undoes what an installation that was cut short has left.
restore_policy() {
	policy=/usr/sbin/policy-rc.d
	! grep -qs LIPARI_INSTALLING "$policy" || rm "$policy"
	[ -e "$policy" ] || [ ! -e "$policy.before-lipari" ] || mv "$policy.before-lipari" "$policy"
}

# hand_back [OWNER] does nothing if another has the host. The claim goes last, so it can be repeated.
hand_back() {
	if [ -d "$claim" ]; then
		exec 9<"$claim"
		flock 9
	fi
	if [ -d "$claim" ] && [ "$(owner)" = "${1:-$(owner)}" ]; then
		systemctl stop 'lipari-task-*.scope'
		restore_policy
		remove_packages 9<&-
		systemctl daemon-reload
		restore_units
		rm -rf "$hook" /usr/local/libexec/lipari-agent /var/lib/lipari-agent
		rm -rf "$claim.gone"
		mv -T "$claim" "$claim.gone"
		rm -rf "$claim".*
	fi
	say owner "$(owner)"
}

verb=${1:-}
[ $# = 0 ] || shift
umask 022
case $verb in
claim) claim "$@" ;;
review) review "$@" ;;
hand-back) hand_back "$@" ;;
*)
	echo "usage: tenancy.sh hand-back" >&2
	exit 2
	;;
esac
