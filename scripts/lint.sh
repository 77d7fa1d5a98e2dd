#!/usr/bin/env bash
# Runs every static check, and fails at the end if any of them did.
set -euo pipefail
cd "$(dirname "$0")/.."

linter_version=2.12.2
linter_module=github.com/golangci/golangci-lint/v2
tools=${XDG_CACHE_HOME:-$HOME/.cache}/lipari-tools/golangci-lint-$linter_version

golangci() {
	local linter=golangci-lint
	if [[ $("$linter" version --short 2>/dev/null) != "$linter_version" ]]; then
		linter=$tools/golangci-lint
		if [[ ! -x $linter ]]; then
			echo "Building golangci-lint $linter_version into $tools"
			GOBIN=$tools go install "$linter_module/cmd/golangci-lint@v$linter_version" || return
		fi
	fi
	"$linter" run ./...
}

formatting() {
	local files
	files=$(gofmt -l .) || return
	[[ -z $files ]] || {
		printf 'run gofmt -w on:\n%s\n' "$files"
		return 1
	}
}

shell_scripts() {
	find . -name .git -prune -o -type f \( -name '*.sh' -o -path ./.ci/run \) -exec shellcheck {} +
}

# python_tool runs ruff or mypy: the one on PATH, or else conda-forge's.
python_tool() {
	local tool=$1 environment=${tools%/*}/python
	if ! command -v "$tool" >/dev/null; then
		if [[ ! -x $environment/bin/$tool ]]; then
			command -v micromamba >/dev/null || {
				echo "cannot find $tool; install it, or micromamba to have it fetched"
				return 1
			}
			micromamba create --yes --quiet --prefix "$environment" --channel conda-forge ruff mypy || return
		fi
		tool=$environment/bin/$tool
	fi
	"$tool" "${@:2}"
}

python_sources() {
	local folder status=0
	python_tool ruff check --no-cache . || status=1
	# Each folder is a program of its own. Their libraries are not installed for the checker.
	while read -r folder; do
		python_tool mypy --disallow-untyped-defs --ignore-missing-imports --cache-dir /dev/null "$folder"/*.py || status=1
	done < <(git ls-files '*.py' | xargs -r -n 1 dirname | sort -u)
	return $status
}

generated_code() {
	local before
	before=$(find internal/web -name '*_templ.go' -exec sha256sum {} + | sort)
	go generate ./internal/web/... || return
	[[ $before == "$(find internal/web -name '*_templ.go' -exec sha256sum {} + | sort)" ]] || {
		echo 'the generated templates were stale; commit what "go generate ./internal/web/..." wrote'
		return 1
	}
}

command_reference() {
	go run ./internal/cli/reference | diff -u docs/commands.md - || {
		echo 'docs/commands.md is stale; run "make docs"'
		return 1
	}
}

failed=()
check() {
	echo "== $1"
	"${@:2}" || failed+=("$1")
}

export CGO_ENABLED=0
check gofmt formatting
check "go mod tidy" go mod tidy -diff
check "go vet" go vet ./...
check golangci-lint golangci
check shellcheck shell_scripts
check "ruff and mypy" python_sources
check "generated code" generated_code
check "command reference" command_reference
check "exported API" scripts/api.sh

if ((${#failed[@]} > 0)); then
	printf 'failed: %s\n' "${failed[@]}" >&2
	exit 1
fi
