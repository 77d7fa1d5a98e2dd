#!/bin/sh
# Runs LIPARI_RUNNER if LIPARI_WATCHED differs from what it was the last time, and not the first time.
set -eu
stamp=$LIPARI_FOLDER/.seen-$LIPARI_WATCHER
now=$(printf '%s' "$LIPARI_WATCHED" | sha256sum)
if [ -e "$stamp" ] && [ "$(cat "$stamp")" != "$now" ]; then
	"$LIPARI_RUNNER"
fi
umask 077
printf '%s\n' "$now" >"$stamp"
