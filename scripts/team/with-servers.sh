#!/usr/bin/env bash
# Runs a command while a PostgreSQL and a Temporal server of its own listen on loopback.
set -euo pipefail
scripts=$(realpath "$(dirname "$0")")

"$scripts/../install-packages.sh" team
temporal=$(command -v temporal) || temporal=${XDG_CACHE_HOME:-$HOME/.cache}/lipari-tools/temporal/bin/temporal
if [[ ! -x $temporal ]]; then
	command -v micromamba >/dev/null || {
		echo "cannot find temporal; install Temporal's command line, or micromamba to have it fetched" >&2
		exit 1
	}
	micromamba create --yes --quiet --prefix "${temporal%/bin/*}" --channel conda-forge temporalio-cli
fi

# Below the range that the system hands out, so that no client takes the port while its server is down.
free_port() {
	local port
	while port=$((20000 + RANDOM % 10000)) && (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
	echo "$port"
}

work=$(mktemp -d)
LIPARI_TEST_POSTGRES_FOLDER=$(mktemp -d)
postgres_port=$(free_port) temporal_port=$(free_port) password=secret-$RANDOM$RANDOM
export LIPARI_TEST_POSTGRES_FOLDER LIPARI_TEST_POSTGRES_CONTROL=$scripts/postgres.sh
export LIPARI_TEST_POSTGRES="postgres://lipari:$password@127.0.0.1:$postgres_port/postgres?sslmode=disable"
export LIPARI_TEST_TEMPORAL=127.0.0.1:$temporal_port

"$temporal" server start-dev --headless --ip 127.0.0.1 --port "$temporal_port" --log-level error >"$work/temporal.log" 2>&1 &
trap 'kill $!; wait $! || true; "$scripts/postgres.sh" crash || true; rm -rf "$work" "$LIPARI_TEST_POSTGRES_FOLDER"' EXIT
"$scripts/postgres.sh" create "$postgres_port" "$password"
"$scripts/postgres.sh" start
deadline=$((SECONDS + 120))
until "$temporal" operator namespace describe --namespace default --address "$LIPARI_TEST_TEMPORAL" >/dev/null 2>&1; do
	if ((SECONDS > deadline)); then
		echo "Temporal has not started:" >&2
		cat "$work/temporal.log" >&2
		exit 1
	fi
	sleep 0.5
done

"$@"
