#!/bin/sh
# Written by Lipari. Keeps track of this machine's pending updates, for "lipari status" and
# "lipari upgrade". It installs nothing.
set -eu
export LC_ALL=C
state=/var/lib/lipari-updates
lists=/var/lib/apt/lists
owed=/run/lipari-reboot-required

has_lists() { [ -n "$(find "$lists" -maxdepth 1 -name '*_Packages*' -print -quit)" ]; }

# The lists bear the server's times, so their age goes by a stamp, or until there is one by their folder.
age() {
	echo $(($(date +%s) - $(stat -c %Y "$state/fetched" 2>/dev/null || stat -c %Y "$lists")))
}

fetch() {
	mkdir -p "$state"
	[ -e "$state/fetched" ] || touch -r "$lists" "$state/fetched"
	tries=0
	until said=$(apt-get -qq -o APT::Update::Error-Mode=any -o Acquire::Retries=3 update 2>&1); do
		if [ $((tries += 1)) -ge 60 ] || ! echo "$said" | grep -q 'Could not get lock'; then
			echo "$said" | grep -m 1 '^E: ' || echo "apt-get update failed"
			return 1
		fi
		sleep 2
	done
	touch "$state/fetched"
}

counted() {
	[ -e "$state/pending" ] && [ -z "$(find /var/lib/dpkg/status "$lists" /etc/apt -maxdepth 2 -newer "$state/pending" -print -quit)" ]
}

# count writes a line "NAME security" or "NAME other" for each package, and "NUMBER held" for those
# that apt keeps back. The file bears the time at which the count began.
count() {
	mkdir -p "$state"
	began=$(mktemp "$state/count.XXXXXX")
	trap 'rm -f "$began" "$began.new"' EXIT
	plan=$(apt-get --simulate --with-new-pkgs --no-install-recommends upgrade)
	echo "$plan" | awk '
		/^(Inst|Conf) / && !seen[$2]++ { print $2, (/Debian-Security:|-security[ ,]/ ? "security" : "other") }
		/ not upgraded\.$/ { print $(NF - 2), "held" }' >"$began.new"
	touch -r "$began" "$began.new"
	mv "$began.new" "$state/pending"
}

pending() { awk -v kind="$1" '$2 == kind { print $1 }' "$state/pending" | sort | paste -sd ' '; }

newer_kernel() {
	! systemd-detect-virt --quiet --container || return 1
	running=$(uname -r)
	# Only one of the same flavour, such as cloud-amd64, would be booted in its place.
	flavour=$(echo "$running" | sed -E 's/^[^-]*(-[0-9][^-]*)?-?//')
	newest=$(find /boot -maxdepth 1 -name 'vmlinuz-*' -printf '%f\n' | sed 's/^vmlinuz-//' | grep -xE "[^-]*(-[0-9][^-]*)?-?$flavour" | sort -V | tail -n 1)
	[ -n "$newest" ] && [ "$(printf '%s\n' "$running" "$newest" | sort -V | tail -n 1)" != "$running" ]
}

reboot_cause() {
	if [ -e "$owed" ]; then
		echo "an upgrade did not finish"
	elif newer_kernel; then
		echo "a newer kernel is installed"
	elif [ -e /run/reboot-required ]; then
		echo "a package asks for it"
	elif grep -qsE ' r-xp .* /(usr/)?(lib|s?bin)[^ ]* \(deleted\)$' /proc/[0-9]*/maps; then
		echo "programs still run replaced code"
	fi
}

plural() { if [ "$1" = 1 ]; then echo "1 $2"; else echo "$1 $2s"; fi; }

reading() {
	if ! has_lists; then
		echo "the package lists have not been fetched yet"
		exit 1
	fi
	# The count is a unit's work, so that one which takes too long is there for the next reading.
	counted || timeout 3 systemctl start lipari-updates@count.service 2>/dev/null || :
	level=0
	if counted; then
		security=$(pending security | wc -w) other=$(pending other | wc -w) held=$(pending held)
		text="no security updates"
		[ "$security" = 0 ] || text=$(plural "$security" "security update") level=1
		[ "$other" = 0 ] || text="$text, $(plural "$other" "other")"
		[ "${held:-0}" = 0 ] || text="$text, $held held back"
	elif systemctl --quiet is-failed lipari-updates@count.service; then
		text='apt cannot count the updates: see "journalctl -u lipari-updates@count"' level=1
	else
		text="the updates are being counted"
	fi
	cause=$(reboot_cause)
	[ -z "$cause" ] || text="$text; needs a reboot, as $cause" level=1
	hours=$(($(age) / 3600))
	if [ "$hours" -ge 48 ]; then
		echo "$text; the lists are $((hours / 24)) days old, so more may be pending"
		exit 1
	elif [ "$hours" -ge 1 ]; then
		echo "$text; the lists are $(plural "$hours" hour) old"
	else
		echo "$text; the lists are under an hour old"
	fi
	exit "$level"
}

# survey gives what an upgrade would do. Lists of the last five minutes serve again, since a plan is
# made anew when it is agreed to.
survey() {
	failure=
	if ! has_lists || [ "$(age)" -gt 300 ] || [ -n "$(find /etc/apt -newer "$lists" -print -quit)" ]; then
		failure=$(fetch) || :
	fi
	counted || count
	cat >>"$LIPARI_OUTPUT" <<-END
		security=$(pending security)
		other=$(pending other)
		held=$(pending held)
		reboot=$(reboot_cause)
		failure=$failure
	END
}

case ${1:-$DO} in
refresh)
	fetch
	count
	;;
count) count ;;
reading) reading ;;
survey) survey ;;
forget) rm -rf "$state" ;;
esac
