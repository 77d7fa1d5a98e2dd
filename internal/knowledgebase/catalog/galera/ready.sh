#!/bin/sh
# Passes if this member is with the majority and takes queries, as it does while giving a copy.
set -eu

status=$(mariadb --batch --skip-column-names --execute "
	SELECT GROUP_CONCAT(variable_value ORDER BY variable_name SEPARATOR ' ')
	FROM information_schema.global_status
	WHERE variable_name IN ('wsrep_cluster_status', 'wsrep_local_state_comment', 'wsrep_ready')")

case $status in
"Primary Synced ON" | "Primary Donor/Desynced ON") ;;
*)
	echo "this member is not ready for queries (cluster, state, ready: $status)" >&2
	exit 1
	;;
esac
