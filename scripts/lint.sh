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
check "command reference" command_reference

if ((${#failed[@]} > 0)); then
	printf 'failed: %s\n' "${failed[@]}" >&2
	exit 1
fi
