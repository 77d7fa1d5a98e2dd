#!/bin/sh
# With DO=set, makes the members of the group exactly the accounts in $NAMES. With DO=check, says
# whether they are. It changes no account that it did not make.
set -eu
group=lipari-colleagues
mark='Lipari colleague'

members() { getent group "$group" | cut -d : -f 4 | tr , '\n' | sort | xargs; }
ours() { getent passwd | awk -F : -v mark="$mark" 'index($5 ",", mark ",") == 1 { print $1 }'; }
listed() { case " $NAMES " in *" $1 "*) ;; *) return 1 ;; esac }

if [ "$DO" = check ]; then
	[ "$(members)" = "$(echo "$NAMES" | tr ' ' '\n' | sort | xargs)" ] && exit
	echo "the group $group holds: $(members)"
	exit 1
fi

for name in $(ours); do
	listed "$name" && continue
	echo "revoking $name"
	usermod --expiredate 1 "$name"
	rm -f "/home/$name/.ssh/authorized_keys" "/home/$name/.ssh/authorized_keys2" "/var/spool/cron/crontabs/$name"
	loginctl terminate-user "$name" 2>/dev/null || true
	grep -ls "^Uid:[[:space:]]*$(id -u "$name")[[:space:]]" /proc/[0-9]*/status | cut -d / -f 3 | xargs -r kill -KILL 2>/dev/null || true
	# The files stay, out of reach of the next account that gets the same number.
	if [ -d "/home/$name" ]; then
		chown -hR root: "/home/$name"
		chmod 700 "/home/$name"
		mv -T "/home/$name" "/home/$name.revoked-$(date +%s)"
	fi
	userdel --force "$name"
done

if [ -z "$NAMES" ]; then
	! getent group "$group" >/dev/null || groupdel "$group"
	exit
fi
groupadd --force --system "$group"
taken=
for name in $NAMES; do
	if ours | grep -qx "$name"; then
		:
	elif getent passwd "$name" >/dev/null || getent group "$name" >/dev/null || [ -e "/home/$name" ]; then
		taken="$taken $name"
		continue
	else
		useradd --create-home --home-dir "/home/$name" --shell /bin/bash --comment "$mark" --password '*' "$name"
	fi
	install -d -o "$name" -m 700 "/home/$name/.ssh"
done
gpasswd --members "$(ours | paste -sd ,)" "$group" >/dev/null
if [ -n "$taken" ]; then
	echo "this machine has an account, a group or a home of its own named$taken; choose another name under colleagues"
	exit 1
fi
