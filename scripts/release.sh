#!/bin/sh
# Builds a release archive for each target, and their checksums.
# usage: scripts/release.sh VERSION [DIR [OS/ARCH...]]
set -eu

case ${1:-} in
'' | -* | *[!0-9A-Za-z.+-]*)
	echo "usage: $0 VERSION [DIR [OS/ARCH...]]" >&2
	exit 2
	;;
esac
root=$(cd "$(dirname "$0")/.." && pwd)
version=$1
mkdir -p -- "${2:-$root/dist}"
out=$(cd -- "${2:-$root/dist}" && pwd)
shift $(($# < 2 ? $# : 2))
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$root"
echo "${version#v}" >"$stage/version.txt"
printf '{"Replace": {"internal/support/about/version.txt": "%s"}}' "$stage/version.txt" >"$stage/overlay.json"
for target; do
	name=uintlab-$version-${target%/*}-${target#*/}
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath -ldflags=-s -overlay "$stage/overlay.json" -o "$stage/$name/" ./cmd/uintlab
	cp -R LICENSE docs "$stage/$name/"
	tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
	echo "$out/$name.tar.gz"
done

cd "$out"
if command -v sha256sum >/dev/null; then
	sha256sum uintlab-"$version"-*.tar.gz
else
	shasum -a 256 uintlab-"$version"-*.tar.gz
fi >SHA256SUMS
