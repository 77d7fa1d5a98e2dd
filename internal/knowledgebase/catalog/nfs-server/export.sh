#!/bin/sh
# Exports each folder to exactly the clients in /etc/nfs-clients, where a file holds one line:
# FOLDER ADDRESS UID GID. Whatever a client does, it does as that user, never as root.
set -eu

clients=$(find /etc/nfs-clients -type f ! -name '.*' -exec cat {} + | sort -u)
folders=$(echo "$clients" | sort -u -k1,1)

# File handles hold the number of their export, so a folder keeps its number for ever.
number_of() {
	numbers=/srv/nfs/.numbers
	touch "$numbers"
	grep -qxF -e "$1" "$numbers" || echo "$1" >>"$numbers"
	grep -nxF -e "$1" "$numbers" | cut -d: -f1
}

kernel_exports() {
	echo "$clients" | while read -r name address uid gid; do
		[ -n "$name" ] || continue
		echo "/srv/nfs/$name $address(rw,sync,no_subtree_check,all_squash,anonuid=$uid,anongid=$gid,fsid=$(number_of "$name"))"
	done
}

ganesha_exports() {
	echo "$folders" | while read -r name _ uid gid; do
		[ -n "$name" ] || continue
		addresses=$(echo "$clients" | awk -v name="$name" '$1 == name "" { print $2 }' | paste -sd,)
		cat <<-END
			EXPORT {
			  Export_Id = $(number_of "$name");
			  Path = "/srv/nfs/$name";
			  Pseudo = "/srv/nfs/$name";
			  Access_Type = None;
			  SecType = sys;
			  PrivilegedPort = true;
			  Squash = All_Squash;
			  Anonymous_Uid = $uid;
			  Anonymous_Gid = $gid;
			  FSAL { Name = VFS; }
			  CLIENT { Clients = $addresses; Access_Type = RW; }
			}
		END
	done
}

# write FILE COMMAND replaces the file at once with what the command prints.
write() {
	mkdir -p "$(dirname "$1")"
	echo "# Written by Lipari from /etc/nfs-clients." >"$1.new"
	"$2" >>"$1.new"
	sync "$1.new" /srv/nfs
	mv "$1.new" "$1"
}

echo "$folders" | while read -r name _ uid gid; do
	[ -z "$name" ] || install -d -m 0755 -o "$uid" -g "$gid" "/srv/nfs/$name"
done

if [ "$SERVER" = kernel ]; then
	write /etc/exports.d/shared.exports kernel_exports
	unit=nfs-server
else
	write /etc/ganesha/exports.conf ganesha_exports
	unit=nfs-ganesha
fi
if systemctl --quiet is-active "$unit"; then
	systemctl reload "$unit"
fi
