#!/usr/bin/env bash
# Times "lipari aeolus plan", as a whole process, on each case of the planning corpus, and prints a
# Markdown table. Usage: LIPARI_SHARED=DIR bench/planning.sh [LIPARI]
set -euo pipefail

corpus=${LIPARI_SHARED:?set LIPARI_SHARED to the folder that holds corpus/}/corpus/planning
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
lipari=${1:-$scratch/lipari}
if (($# == 0)); then
	CGO_ENABLED=0 go -C "$(dirname "$0")/.." build -o "$lipari" ./cmd/lipari
fi

# run UNIVERSE TARGET STATUS prints the microseconds of one run, which must end with that status.
run() {
	local start=${EPOCHREALTIME/[.,]/} status=0
	"$lipari" aeolus plan --universe "$corpus/$1" --target "$2" >"$scratch/plan" 2>"$scratch/errors" || status=$?
	echo $((${EPOCHREALTIME/[.,]/} - start))
	if ((status != $3)); then
		echo "$1, $2: exit status $status instead of $3" | cat - "$scratch/errors" >&2
		return 1
	fi
}

echo '| Universe | Target | Median of 5 (ms) | Steps | Instances | Metis |'
echo '|---|---|--:|--:|--:|--:|'
tail -n +2 "$corpus/cases.tsv" | while IFS=$'\t' read -r universe target reachable metis; do
	status=3 steps='none exists' instances=-
	if [[ $reachable == yes ]]; then status=0; fi
	median=$(for _ in 1 2 3 4 5; do run "$universe" "$target" "$status" || exit; done | sort -n | sed -n 3p)
	if ((status == 0)); then
		steps=$(grep -c '"do":' "$scratch/plan")
		instances=$(grep -c '"do":"create"' "$scratch/plan")
	fi
	echo "| ${universe%.json} | $target | $(((median + 500) / 1000)) | $steps | $instances | $metis |"
done
