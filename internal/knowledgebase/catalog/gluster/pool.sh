#!/bin/sh
# Makes the other servers of the pool exactly the addresses given as arguments. It fails while one
# of them cannot be reached, and its unit then runs it again.
set -eu

drop() {
	bricks=$(gluster volume info shared | grep '^Brick[0-9]') || true
	if echo "$bricks" | grep -qF " $1:"; then
		gluster --mode=script volume remove-brick shared replica $(($(echo "$bricks" | wc -l) - 1)) "$1:/srv/gluster/brick" force
	fi
	gluster --mode=script peer detach "$1" force
}

# A server that has lost its data must not start a second pool.
gluster volume info shared >/dev/null

members=$(gluster peer status | sed -n 's/^Hostname: //p')
for member in $members; do
	case " $* " in
	*" $member "*) ;;
	*) drop "$member" ;;
	esac
done

/usr/local/sbin/gluster-allow

status=0
for address; do
	gluster peer probe "$address" || status=1
done
exit "$status"
