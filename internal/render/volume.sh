#!/bin/sh
# Keeps the data FOLDERS of INSTANCE on a volume, as DO says. Each verb can be cut short anywhere, and run again.
#
# The volume is mounted at $base, and holds:
#   data/KEY   a folder's contents, which get this name only once they are whole
#   left/KEY   the same, after they were copied back to the machine that left/machine names
#   accounts   a link to the names behind its owners' numbers, and to the changes of owner still owed
set -eu

base=/mnt/lipari/$INSTANCE
notes=/var/lib/lipari-volumes/$INSTANCE
units=/etc/systemd/system
guard=lipari-volume-$INSTANCE.conf
UNITS=${UNITS:-}

fail() {
	echo "$*" >&2
	exit 1
}

key() { systemd-escape --path "$1"; }

# put writes its standard input to a file, whole, and notes a change.
put() {
	mkdir -p "${1%/*}"
	cat >"$1.new"
	if cmp -s "$1.new" "$1"; then
		rm "$1.new"
	else
		sync "$1.new"
		mv "$1.new" "$1"
		changed=true
	fi
}

changed=false

# on_volume passes if a folder shows the volume's copy of it.
on_volume() {
	mountpoint -q "$base" && [ "$(stat -c %d:%i "$1" 2>&1)" = "$(stat -c %d:%i "$base/data/$(key "$1")" 2>/dev/null)" ]
}

find_device() {
	for _ in $(seq 180); do
		for device in $DEVICES; do
			[ -b "$device" ] || continue
			[ "$(blockdev --getsize64 "$device")" -lt $((GIB << 30)) ] || return 0
			rescan=/sys/class/block/$(basename "$(realpath "$device")")/device/rescan
			[ ! -w "$rescan" ] || echo 1 >"$rescan"
		done
		echo "waiting for the volume to appear, with $GIB GiB"
		sleep 1
	done
	fail "there is no disk of $GIB GiB at any of: $DEVICES"
}

# blkid exits 2 both for an empty disk and for one that it cannot read.
format_if_blank() {
	dd if="$device" of=/dev/null bs=1M count=1 status=none
	status=0
	found=$(blkid --probe --output export "$device") || status=$?
	if echo "$found" | grep -qx TYPE=ext4; then
		return
	elif [ "$status" != 2 ]; then
		fail "$device holds something other than an ext4 filesystem, and is left as it is"
	elif [ "$FILLED" = true ]; then
		fail "$device should hold the data of $INSTANCE, but shows no filesystem; it is left as it is, for e2fsck"
	fi
	echo "making a filesystem on the new volume"
	mkfs.ext4 -q -m 0 -T default -L lipari "$device" </dev/null
}

mount_base() {
	find_device
	mountpoint -q "$base" || format_if_blank
	install -d -m 0700 /mnt/lipari
	put "$units/$(key "$base").mount" <<-END
		# Written by Lipari.
		[Unit]
		Description=The volume of $INSTANCE

		[Mount]
		What=$device
		Where=$base
		Type=ext4
	END
	systemctl daemon-reload
	systemctl start "$(key "$base").mount"
	[ "$(stat -c %D "$base")" = "$(stat -L -c %R "$device")" ] || fail "$base is mounted from another disk than $device; unmount it"
	mkdir -p "$base/data" "$notes"
}

# users_of names the system services that have a file open in a folder, or work in it.
users_of() {
	own=$(sed -n 's|^0::.*/||p' /proc/self/cgroup)
	find /proc/[0-9]*/fd /proc/[0-9]*/cwd -maxdepth 1 \( -lname "$1" -o -lname "$1/*" \) 2>/dev/null | cut -d/ -f3 | sort -u |
		while read -r process; do
			sed -n 's|^0::.*/system\.slice/\(.*/\)\{0,1\}\([^/]*\.service\)\(/.*\)\{0,1\}$|\2|p' "/proc/$process/cgroup" 2>/dev/null || true
		done | sort -u | grep -vxF -e ssh.service -e "$own" || true
}

guarded_units() {
	find "$units" -mindepth 2 -maxdepth 2 -name "$guard" | sed 's|.*/\([^/]*\)\.d/[^/]*$|\1|'
}

# halt stops all that uses the folders, and notes it first, for resume.
halt() {
	mkdir -p "$notes"
	for unit in $UNITS $(guarded_units) $(for folder in $FOLDERS; do users_of "$folder"; done); do
		case $(systemctl is-active "$unit" || true) in
		active | activating | reloading) echo "$unit" >>"$notes/halted" ;;
		esac
	done
	[ -s "$notes/halted" ] || return 0
	echo "waiting for these to stop: $(sort -u "$notes/halted" | paste -sd ' ')"
	sort -u "$notes/halted" | xargs -d '\n' systemctl stop --
}

# resume leaves a unit that fails to the step that follows, which can say why.
resume() {
	[ -s "$notes/halted" ] || return 0
	sort -u "$notes/halted" | xargs -d '\n' timeout 300 systemctl start -- || true
	rm "$notes/halted"
}

must_be_plain() {
	[ "$(realpath -m "$1")" = "$1" ] || fail "$1 is reached through a symbolic link; make it a plain folder"
	inner=$(findmnt --raw --noheadings --output TARGET | awk -v top="$1/" 'index($0, top) == 1 { print; exit }')
	[ -z "$inner" ] || fail "another filesystem is mounted on $inner, so $1 cannot be moved or unmounted"
}

must_fit() {
	needed=$(du -sxk "$1" | cut -f1)
	free=$(df -k --output=avail "$2" | tail -n 1)
	[ "$needed" -lt "$free" ] || fail "$1 holds $((needed >> 10)) MiB, and $3 has $((free >> 10)) MiB free; nothing was moved"
}

# copy leaves the second folder the same as the first, and on disk.
copy() {
	echo "waiting for $1 to be copied"
	writer=$(find /proc/[0-9]*/fd -maxdepth 1 -lname "$1/*" -perm -u+w -print -quit 2>/dev/null | cut -d/ -f3)
	[ -z "$writer" ] || fail "process $writer is still writing in $1; end it, and try again"
	cp -a -x -T "$1" "$2"
	sync -f "$2"
}

# A closed mount point lets no service's account start on it.
close_point() {
	point=$notes/$(key "$1").point
	[ -s "$point" ] || stat -c '%u:%g %a' "$1" | put "$point"
	chown 0:0 "$1"
	chmod 00000 "$1"
}

open_point() {
	point=$notes/$(key "$1").point
	if [ -s "$point" ] && ! mountpoint -q "$1"; then
		read -r owner mode <"$point"
		chown "$owner" "$1"
		chmod "$mode" "$1"
		rm "$point"
	fi
}

accounts_are_noted() {
	cmp -s /etc/passwd "$base/accounts/passwd" && cmp -s /etc/group "$base/accounts/group"
}

# note_accounts also commits the lists of changes in $base/accounts.new, if there are any.
note_accounts() {
	mkdir -p "$base/accounts.new"
	cp /etc/passwd /etc/group "$base/accounts.new"
	record=$(mktemp -d "$base/accounts.XXXXXX")
	mv -T "$base/accounts.new" "$record"
	ln -sfn "${record##*/}" "$base/link"
	sync -f "$base"
	mv -T "$base/link" "$base/accounts"
	sync -f "$base"
	find "$base" -maxdepth 1 -name 'accounts.*' ! -path "$record" -exec rm -r {} +
}

change_owners() {
	for list in "$base"/accounts/passwd-* "$base"/accounts/group-*; do
		[ -f "$list" ] || continue
		case $list in
		*/passwd-*) change="chown" ;;
		*) change="chgrp" ;;
		esac
		(cd "$base/data" && xargs -0 -r "$change" -h "+${list##*-}" -- <"$list")
		sync -f "$base"
		rm "$list"
	done
	sync -f "$base"
}

# add_account makes one that a later state would have made, from its line on the volume.
add_account() {
	if [ "$1" = group ]; then
		groupadd --system "${2%%:*}"
		return
	fi
	group=$(awk -F: -v id="$(echo "$2" | cut -d: -f4)" '$3 == id { print $1; exit }' "$base/accounts/group")
	getent group "${group:=nogroup}" >/dev/null || groupadd --system "$group"
	useradd --system --no-create-home --gid "$group" --home-dir "$(echo "$2" | cut -d: -f6)" --shell "$(echo "$2" | cut -d: -f7)" "${2%%:*}"
}

# match_owners gives each file the number that its owner's name has on this machine. All changes are
# listed before any is made, so two numbers can trade places and a crash can come in between.
match_owners() {
	change_owners
	rm -rf "$base/accounts.new"
	if [ "$NUMERIC" != true ] && [ -f "$base/accounts/passwd" ] && ! accounts_are_noted; then
		mkdir "$base/accounts.new"
		list_changes group -gid %G
		list_changes passwd -uid %U
	fi
	note_accounts
	change_owners
}

list_changes() {
	find "$base/data" -mindepth 1 -printf "$3\n" >"$base/accounts.new/numbers"
	sort -un "$base/accounts.new/numbers" | while read -r old; do
		line=$(awk -F: -v id="$old" '$3 == id { print; exit }' "$base/accounts/$1")
		[ -n "$line" ] || continue
		getent "$1" "${line%%:*}" >/dev/null || add_account "$1" "$line"
		new=$(getent "$1" "${line%%:*}" | cut -d: -f3)
		if [ "$new" != "$old" ]; then
			echo "in $1, ${line%%:*} was $old and is $new here"
			find "$base/data" -mindepth 1 "$2" "$old" -printf '%P\0' >>"$base/accounts.new/$1-$new"
		fi
	done
	rm "$base/accounts.new/numbers"
}

# Without the assertion, systemd would make a missing source, and mount it empty.
write_folder_unit() {
	put "$units/$(key "$1").mount" <<-END
		# Written by Lipari.
		[Unit]
		Description=$1, on the volume of $INSTANCE
		BindsTo=$(key "$base").mount
		After=$(key "$base").mount
		AssertPathIsDirectory=$base/data/$(key "$1")

		[Mount]
		What=$base/data/$(key "$1")
		Where=$1
		Type=none
		Options=bind

		[Install]
		WantedBy=local-fs.target
	END
}

write_guards() {
	mounts=$(for folder in $FOLDERS; do printf '%s.mount ' "$(key "$folder")"; done)
	for unit in $UNITS; do
		put "$units/$unit.d/$guard" <<-END
			# Written by Lipari. The data is on a volume, and the unit runs only while that is mounted.
			[Unit]
			BindsTo=${mounts% }
			After=${mounts% }
		END
	done
	if $changed; then systemctl daemon-reload; fi
}

# What was copied back to another machine is still the newest that this one can have.
reclaim() {
	[ -d "$base/left" ] || return 0
	if ! cmp -s /etc/machine-id "$base/left/machine"; then
		find "$base/left" -mindepth 1 -maxdepth 1 -type d -exec mv -t "$base/data" {} +
	fi
	rm -rf "$base/left"
}

# The guards come before the copy counts, so that no reboot starts a service on the folder that it left.
move_in() {
	stored=$base/data/$(key "$1")
	moved=false
	if [ ! -d "$stored" ]; then
		open_point "$1"
		copy "$1" "$base/partial"
		moved=true
	fi
	write_folder_unit "$1"
	write_guards
	close_point "$1"
	sync -f "$1"
	if $moved; then
		mv -T "$base/partial" "$stored"
		sync -f "$base"
		find "$1" -xdev -mindepth 1 -delete
	fi
	systemctl --quiet enable "$(key "$1").mount"
	systemctl start "$(key "$1").mount"
}

do_mount() {
	mount_base
	reclaim
	rm -rf "$base/partial"
	pending=
	for folder in $FOLDERS; do
		on_volume "$folder" && continue
		pending="$pending $folder"
		must_be_plain "$folder"
		! mountpoint -q "$folder" || fail "$folder is a mount point already; unmount it"
		mkdir -p "$folder"
		[ -d "$base/data/$(key "$folder")" ] || must_fit "$folder" "$base" "the volume"
	done
	trap resume EXIT
	if [ -n "$pending" ]; then
		halt
		match_owners
	fi
	for folder in $pending; do
		move_in "$folder"
	done
	for folder in $FOLDERS; do
		write_folder_unit "$folder"
	done
	write_guards
}

unmount_folder() {
	if on_volume "$1"; then
		umount --recursive "$1"
	fi
}

# Without the volume's own unit, the guarded units stay down.
unmount_all() {
	for folder in $FOLDERS; do
		unmount_folder "$folder"
	done
	! mountpoint -q "$base" || umount "$base"
	rm -f "$units/$(key "$base").mount"
	systemctl daemon-reload
}

remove_units() {
	find "$units" -mindepth 2 -maxdepth 2 -name "$guard" -delete
	for folder in $FOLDERS; do
		open_point "$folder"
		rm -f "$units/$(key "$folder").mount" "$units/local-fs.target.wants/$(key "$folder").mount"
	done
	systemctl daemon-reload
	[ ! -d "$base" ] || rmdir "$base"
}

# Growing comes last, so that its failure leaves the data in use. A container may lack the right to
# grow a filesystem that is mounted.
grow() {
	size=$(dumpe2fs -h "$device" 2>/dev/null | awk -F: '/^Block count/ { n = $2 } /^Block size/ { printf "%.0f", n * $2 }')
	[ "$size" -lt $((GIB << 30)) ] || return 0
	echo "waiting for the filesystem to grow"
	said=$(LC_ALL=C resize2fs "$device" 2>&1) && return
	case $said in
	*"Permission denied"*) echo "this machine can grow a filesystem only while it is not mounted" ;;
	*) fail "$said" ;;
	esac
	for folder in $FOLDERS; do
		must_be_plain "$folder"
	done
	halt
	unmount_all
	grown=true
	e2fsck -f -p "$device" || [ $? = 1 ] || grown=false
	if $grown; then resize2fs "$device" || grown=false; fi
	do_mount
	$grown || fail "the filesystem is mounted again, at its old size"
}

# Until the volume's copy is set aside, it is the one that counts, and a reboot mounts it again.
move_out() {
	stored=$base/data/$(key "$1")
	[ -d "$stored" ] || return 0
	unmount_folder "$1"
	find "$1" -xdev -mindepth 1 -delete
	rm -f "$notes/$(key "$1").point"
	copy "$stored" "$1"
	put "$base/left/machine" </etc/machine-id
	mv -t "$base/left" "$stored"
	sync -f "$base"
}

do_vacate() {
	mount_base
	for folder in $FOLDERS; do
		# Whatever kept a folder from moving in must not keep the volume from going.
		[ -d "$base/data/$(key "$folder")" ] || continue
		must_be_plain "$folder"
		must_fit "$base/data/$(key "$folder")" "${folder%/*}/" "the machine's disk"
	done
	trap resume EXIT
	halt
	for folder in $FOLDERS; do
		move_out "$folder"
	done
	unmount_all
	remove_units
}

# A unit that the instance shared with another, and so did not disable, runs again.
do_forget() {
	halt
	unmount_all
	remove_units
	[ ! -s "$notes/halted" ] || sort -u "$notes/halted" | while read -r unit; do
		[ "$(systemctl is-enabled "$unit" 2>&1)" != enabled ] || systemctl start --no-block "$unit"
	done
	rm -rf "$notes"
}

case $DO in
mount)
	do_mount
	grow
	;;
vacate) do_vacate ;;
forget) do_forget ;;
release)
	halt
	unmount_all
	;;
guard)
	for folder in $FOLDERS; do
		on_volume "$folder" || fail "$folder is not on its volume"
	done
	write_guards
	;;
note)
	accounts_are_noted || note_accounts
	;;
*) fail "there is no verb $DO" ;;
esac
