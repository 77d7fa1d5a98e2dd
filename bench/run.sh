#!/bin/sh
# Prints the tables of the solver's, the planner's and the policy checker's targets. Arguments go to targets.py; try --help.
set -eu
cd "$(dirname "$0")/.."

if [ ! -f "${LIPARI_SHARED:-}/corpus/placement/cases.tsv" ]; then
	echo "cannot measure: set LIPARI_SHARED to the folder that holds corpus/ and reference/" >&2
	exit 2
fi

has_ortools() { "$1/bin/python" -c 'import ortools' 2>/dev/null; }

ortools=${LIPARI_ORTOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lipari-bench/ortools}
if ! has_ortools "$ortools"; then
	if ! command -v micromamba >/dev/null; then
		echo "cannot install OR-Tools: install micromamba, or set LIPARI_ORTOOLS to a Python environment that has it" >&2
		exit 2
	fi
	echo "installing OR-Tools into $ortools" >&2
	micromamba create -y -q -p "$ortools" -c conda-forge python=3.11 ortools-python=9.6 >&2
fi

programs=$(mktemp -d)
trap 'rm -rf "$programs"' EXIT
CGO_ENABLED=0 go build -ldflags='-s -w' -o "$programs/" ./cmd/lipari ./bench/solvetime
"$ortools/bin/python" -B bench/targets.py --programs "$programs" "$@"

# Arguments choose among the rows above.
if [ $# -eq 0 ]; then
	scripts/install-packages.sh bench
	echo
	python3 -B bench/policy.py "$programs/lipari"
fi
