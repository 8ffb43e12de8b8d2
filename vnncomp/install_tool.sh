#!/usr/bin/env bash
# VNN-COMP's installer: install_tool.sh v1
# Builds the command into bin/ beside this script.
set -euo pipefail

if [[ $# -ne 1 || $1 != v1 ]]; then
	echo "usage: $0 v1" >&2
	exit 2
fi
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

if ! command -v go >/dev/null; then
	as_root=()
	[[ $EUID -eq 0 ]] || as_root=(sudo)
	"${as_root[@]}" apt-get update
	"${as_root[@]}" apt-get install --yes golang-go
fi
needed=$(sed -n 's/^go //p' "$here/../go.mod")

fail() {
	echo "$0: $1. Install Go $needed or later from https://go.dev/dl, put its bin folder first on PATH, and run this again." >&2
	exit 1
}

# Go 1.21 and later fetch the toolchain that go.mod names. For an older Go, such as Debian 12's, this
# takes the same steps: it downloads the toolchain as a module, which the checksum database vouches for.
if [[ $(cd / && go version) =~ \ go1\.(1?[0-9]|20)[^0-9] ]]; then
	stage=$(mktemp -d)
	trap 'rm -rf "$stage"' EXIT
	cd "$stage"
	[[ $(go env GOSUMDB) != off ]] || fail "this Go is too old, and with GOSUMDB=off a newer one could not be checked"
	toolchain=golang.org/toolchain@v0.0.1-go$needed.$(go env GOHOSTOS)-$(go env GOHOSTARCH)
	echo "$(go version) is too old; fetching Go $needed for this build"
	GO111MODULE=on GOMODCACHE=$stage go mod download -modcacherw "$toolchain" || fail "Go $needed could not be fetched"
	export GOROOT=$stage/$toolchain
	PATH=$GOROOT/bin:$PATH
	# A module's archive has no permissions, and no go.mod below its top.
	chmod -R +x "$GOROOT/bin" "$GOROOT/pkg/tool"
	find "$GOROOT" -name _go.mod -exec sh -c 'cp "$1" "${1%_go.mod}go.mod"' sh {} ';'
fi
CGO_ENABLED=0 GOTOOLCHAIN=auto go build -C "$here/.." -buildvcs=false -o "$here/bin/uintlab" ./cmd/uintlab || fail "the build failed"
echo "installed $("$here/bin/uintlab" --name) $("$here/bin/uintlab" --version)"
