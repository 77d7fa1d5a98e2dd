#!/bin/sh
# Makes this server hold a copy of the volume, which the founder creates if there is none.
set -eu

brick=$ADDRESS:/srv/gluster/brick

bricks() {
	gluster volume info shared 2>/dev/null | sed -n 's/^Brick[0-9]*: //p'
}

# Gluster refuses a change while a server is joining or another change is under way.
change() {
	tries=0
	until gluster --mode=script volume "$@"; do
		tries=$((tries + 1))
		[ "$tries" -lt 30 ] || exit 1
		echo "waiting for the pool to accept: volume $1"
		sleep 2
	done
}

heal() {
	echo "waiting for the files to be copied to this server"
	gluster volume heal shared >/dev/null 2>&1 || true
	sleep 2
}

if [ "$FOUNDER" = true ] && [ -z "$(bricks)" ]; then
	change create shared "$brick" force
fi

while [ -z "$(bricks)" ]; do
	echo "waiting for the oldest server to invite this one into the pool"
	sleep 2
done

if ! bricks | grep -qxF "$brick"; then
	# A disk from an earlier server has files that Gluster would not know to be out of date.
	if [ -d /srv/gluster/brick/.glusterfs ]; then
		earlier=$(mktemp -d /srv/gluster/earlier.XXXXXX)
		mv -T /srv/gluster/brick "$earlier"
		echo "the files of an earlier server are in $earlier; delete that once you miss nothing"
	fi
	change add-brick shared replica $(($(bricks | wc -l) + 1)) "$brick" force
fi
if [ "$(bricks | wc -l)" -gt 1 ] && ! gluster volume info shared | grep -q '^cluster.quorum-type: auto'; then
	change set shared cluster.quorum-type auto
fi

# A new volume is open to all until it is told otherwise.
if ! gluster volume info shared | grep -q '^auth.allow:'; then
	change set shared network.ping-timeout 10
	/usr/local/sbin/gluster-allow
fi

# With force, this also starts a copy whose process has died.
if ! gluster volume status shared "$brick" detail 2>/dev/null | grep -q '^Online *: Y'; then
	change start shared force
fi

[ "$FOUNDER" != true ] || exit 0

# A copy that lacks a client's folder ends that client's mount, and at first no entry shows what a copy
# lacks. The wait has a limit, since the folder may be on no server.
for folder in $(gluster volume info shared | grep '^auth.allow:' | grep -o '/[^/(,]\+(' | tr -d '/('); do
	for _ in $(seq 30); do
		[ ! -d "/srv/gluster/brick/$folder" ] || break
		heal
	done
done

# A copy protects nothing until it has the files.
while gluster volume heal shared info | grep -q '^Number of entries: [1-9]'; do
	heal
done
