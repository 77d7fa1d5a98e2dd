#!/bin/sh
# Gives the applications' sessions up to a minute to end.
set -eu

busy() {
	mariadb --batch --skip-column-names --execute "
		SELECT id FROM information_schema.processlist
		WHERE user NOT IN ('system user', 'event_scheduler', 'root', 'mysql', 'health')" 2>/dev/null | grep -q .
}

echo "waiting for sessions to end"
# One may already be on its way here.
sleep 0.2
deadline=$(($(date +%s) + 60))
while busy && [ "$(date +%s)" -lt "$deadline" ]; do
	sleep 0.1
done
