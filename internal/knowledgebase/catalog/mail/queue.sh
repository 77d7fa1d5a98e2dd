#!/bin/sh
# Lists (DO=list), retries (DO=flush) or sums up (DO=report) the mail that waits.
set -eu

report() {
	# Mail that is being tried again is in another queue meanwhile, but keeps its reason.
	waiting=$(postqueue -j | grep -E '"queue_name": *"deferred"|"delay_reason":') || { echo "no mail waits" && exit; }
	oldest=$(echo "$waiting" | sed 's/.*"arrival_time": *\([0-9]*\).*/\1/' | sort -n | head -n 1)
	minutes=$((($(date +%s) - oldest) / 60))
	reason=$(echo "$waiting" | sed -n 's/.*"delay_reason": *"\(.*\)"}.*/\1/p' | head -n 1)
	echo "$(echo "$waiting" | wc -l) waiting, the oldest for $minutes min: $reason"
	[ "$minutes" -lt 60 ] || exit 2
	exit 1
}

case $DO in
list) exec postqueue -p ;;
flush) exec postqueue -f ;;
report) report ;;
esac
