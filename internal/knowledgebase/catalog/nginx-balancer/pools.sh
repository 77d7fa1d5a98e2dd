#!/bin/bash
# Writes nginx's pools from /etc/nginx/members, without those that are drained or unhealthy. nginx has
# no way of its own to do either. DO is one of:
#   write          write them now
#   drain, resume  take MEMBER out of use, or put it back
#   watch          ask every member for its health, for ever
#   forget         remove all of it
set -euo pipefail
umask 022

readonly pools_file=/var/lib/nginx-balancer/pools.conf marks=/run/nginx-balancer
readonly failures_allowed=1

if [ "$DO" = forget ]; then
	exec rm -rf "${pools_file%/*}" "$marks"
fi
mkdir -p "${pools_file%/*}" "$marks"

declare -a pools
declare -A path names members address failures

# /etc/nginx/members calls these two.
pool() {
	pools+=("$1")
	path[$1]=$2 names[$1]=${*:3} members[$1]=''
}

member() {
	members[${pools[-1]}]+=" $1"
	address[$1]=$2
}

load() {
	pools=() address=()
	# shellcheck source=/dev/null
	. /etc/nginx/members
}

# A pool with no healthy member tries them all, as one may have recovered.
print_pool() {
	local m usable='' spare=''
	for m in ${members[$1]}; do
		[ -e "$marks/$m.drained" ] && continue
		spare+=" $m"
		[ -e "$marks/$m.sick" ] || usable+=" $m"
	done
	printf 'upstream pool_%s {\n\tzone pool_%s 1m;\n\tleast_conn;\n' "$1" "$1"
	for m in ${usable:-${spare:-${members[$1]}}}; do
		printf '\tserver %s max_fails=0; # %s\n' "${address[$m]}" "$m"
	done
	echo '}'
}

print_pools() {
	local p name
	for p in "${pools[@]}"; do
		print_pool "$p"
	done
	echo "map \$host \$pool {"
	printf '\tdefault pool_%s;\n' "${pools[0]}"
	for p in "${pools[@]}"; do
		for name in ${names[$p]}; do
			printf '\t%s pool_%s;\n' "$name" "$p"
		done
	done
	echo '}'
}

accepting() {
	pgrep -P "$(cat /run/nginx.pid)" -xf 'nginx: worker process *' || true
}

# Returns once the workers that had the old pools accept no more requests.
reload() {
	systemctl --quiet is-active nginx || return 0
	local old
	old=$(accepting)
	systemctl reload nginx
	for _ in $(seq 600); do
		grep -qxF -e "${old:-none}" <<<"$(accepting)" || return 0
		sleep 0.1
	done
	echo "nginx has not taken up its new pools" >&2
	return 1
}

write() {
	exec 9>"$marks/lock"
	flock 9
	load
	local text
	text=$(print_pools)
	if [ ! -s "$pools_file" ] || [ "$text" != "$(<"$pools_file")" ]; then
		: >"$marks/reload-due"
		echo "$text" >"$pools_file.new"
		sync "$pools_file.new"
		mv "$pools_file.new" "$pools_file"
	fi
	if [ -e "$marks/reload-due" ]; then
		reload
		rm "$marks/reload-due"
	fi
	exec 9>&-
}

# Asks the member $2 of the pool $1.
healthy() {
	local name=${names[$1]%% *}
	setpriv --reuid nobody --regid nogroup --clear-groups curl --disable --silent --fail --globoff --noproxy '*' \
		--connect-timeout 3 --max-time 10 --output /dev/null --header "Host: ${name:-localhost}" "http://${address[$2]}${path[$1]}"
}

probe_all() {
	local p m any=false
	local -A probes
	for p in "${pools[@]}"; do
		for m in ${members[$p]}; do
			healthy "$p" "$m" &
			probes[$m]=$!
		done
	done
	for m in "${!probes[@]}"; do
		if wait "${probes[$m]}"; then
			failures[$m]=0
			[ ! -e "$marks/$m.sick" ] || { rm -f "$marks/$m.sick" && echo "$m is healthy again"; }
		elif failures[$m]=$((${failures[$m]:-0} + 1)) && ((failures[$m] > failures_allowed)); then
			[ -e "$marks/$m.sick" ] || { : >"$marks/$m.sick" && echo "$m fails its health check"; }
		fi
		[ -e "$marks/$m.sick" ] || any=true
	done
	if $any; then
		: >"$marks/healthy"
	else
		rm -f "$marks/healthy"
	fi
}

case $DO in
write)
	load
	# A later replica may get the name of one that has gone.
	for mark in "$marks"/*.drained "$marks"/*.sick; do
		name=${mark##*/}
		[ ! -e "$mark" ] || [ -n "${address[${name%.*}]:-}" ] || rm -f "$mark"
	done
	write
	;;
watch)
	while :; do
		load
		probe_all
		write
		sleep 2
	done
	;;
drain)
	load
	# The pools in use may not name it yet.
	[ -n "${address[$MEMBER]:-}" ] || exit 0
	: >"$marks/$MEMBER.drained"
	write
	echo "waiting for $MEMBER to answer the requests that it has"
	while ((SECONDS < 60)) && [ -n "$(ss -Htn state established dst "${address[$MEMBER]}")" ]; do
		sleep 0.2
	done
	;;
resume)
	load
	echo "waiting for the balancer to find $MEMBER healthy"
	for p in "${pools[@]}"; do
		until [[ "${members[$p]} " != *" $MEMBER "* ]] || healthy "$p" "$MEMBER"; do
			sleep 0.2
		done
	done
	rm -f "$marks/$MEMBER.drained" "$marks/$MEMBER.sick"
	write
	;;
esac
