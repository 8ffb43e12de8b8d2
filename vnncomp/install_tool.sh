#!/usr/bin/env bash
# VNN-COMP's installer: install_tool.sh v1
# Builds the command into bin/ beside this script.
set -euo pipefail

if [[ $# -ne 1 || $1 != v1 ]]; then
	echo "usage: $0 v1" >&2
	exit 2
fi
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# Any Go from 1.21 on fetches the toolchain that go.mod names.
if ! command -v go >/dev/null; then
	as_root=()
	[[ $EUID -eq 0 ]] || as_root=(sudo)
	"${as_root[@]}" apt-get update
	"${as_root[@]}" apt-get install --yes golang-go
fi
if ! CGO_ENABLED=0 GOTOOLCHAIN=auto go build -C "$here/.." -buildvcs=false -o "$here/bin/uintlab" ./cmd/uintlab; then
	echo "$0: the build failed; it needs Go 1.21 or later on PATH" >&2
	exit 1
fi
echo "installed $("$here/bin/uintlab" --name) $("$here/bin/uintlab" --version)"
