#!/usr/bin/env bash
# Builds the Dockerfile with buildah, over base images made here, and runs "serve" from the result.
# It needs root. Only the making of the base image fetches anything, and that is kept in the cache.
set -euo pipefail
cd "$(dirname "$0")/.."

base=${LIPARI_CACHE:-/var/cache/lipari-test/cache}/container-base.tar
if [[ ${1:-} != sealed ]]; then
	if [[ ! -e $base ]]; then
		mkdir -p "$(dirname "$base")"
		# shellcheck disable=SC2016 # apt expands it
		mmdebstrap --quiet --variant=apt --include=ca-certificates,openssh-client,git --format=tar bookworm "$base.new" \
			"$(apt-get indextargets --format '$(REPO_URI)' 'Created-By: Packages' 'Origin: Debian' 'Label: Debian' | head -n 1)"
		mv "$base.new" "$base"
	fi
	go mod download
	# All that is started in there ends with the first process.
	exec unshare --net --mount --pid --fork --mount-proc "$PWD/packaging/test-container.sh" sealed
fi

ip link set lo up
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export BUILDAH_ISOLATION=chroot
tool() {
	buildah --root "$work/images" --runroot "$work/run" --storage-driver vfs "$@"
}

container=$(tool from scratch)
tool add --quiet "$container" "$base" /
tool commit --quiet "$container" localhost/runtime-base
tool config --env PATH=/usr/local/go/bin:/usr/bin:/bin --env GOMODCACHE=/modules --env GOCACHE=/built --env GOPROXY=off \
	--env "GOFLAGS=$(go env GOFLAGS)" "$container"
tool commit --quiet --rm "$container" localhost/build-base

tool build --pull-never --network host --tag localhost/lipari \
	--build-arg BUILD_IMAGE=localhost/build-base --build-arg RUNTIME_IMAGE=localhost/runtime-base \
	--volume "$(go env GOROOT):/usr/local/go:ro" --volume "$(go env GOMODCACHE):/modules" --volume "$(go env GOCACHE):/built" .

container=$(tool from --pull-never localhost/lipari)
mapfile -t command < <(tool inspect --type image --format \
	'{{range .OCIv1.Config.Entrypoint}}{{println .}}{{end}}{{range .OCIv1.Config.Cmd}}{{println .}}{{end}}' localhost/lipari | grep .)
tool run --network host --env LIPARI_TOKEN=the-token-of-a-test "$container" -- "${command[@]}" &

ask() {
	curl --silent --show-error --fail --noproxy '*' --header 'Authorization: Bearer the-token-of-a-test' "$@"
}
ask --retry 60 --retry-delay 1 --retry-connrefused http://localhost:7070/healthz
ask --data-binary '{name: blog, target: simulated, services: [wordpress]}' http://localhost:7070/api/v1/plan | grep -q '"optimal"'
echo
echo "serves as user $(ps -C lipari -o uid= | tr -d ' ')"
