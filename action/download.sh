#!/usr/bin/env bash
# Installs the release that was built from this very source, if there is one for this machine.
# A tag, its commit and an unchanged branch all have that source; anything else must be built.
#
# Takes RELEASES, the address of the folder that holds vVERSION/. Sets the outputs `root`, `digest` and `found`.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
digest=$(bash "$source/action/source-digest.sh")
root=$RUNNER_TEMP/crdvet-$digest
printf 'root=%s\ndigest=%s\n' "$root" "$digest" >>"$GITHUB_OUTPUT"

found() {
  echo "found=true" >>"$GITHUB_OUTPUT"
  exit 0
}

none() {
  echo "crdvet will be built: $1"
  echo "found=false" >>"$GITHUB_OUTPUT"
  exit 0
}

fail() {
  echo "::error title=crdvet::$1"
  exit 1
}

# Only "not found" means that there is none. Any other failure must not turn into a long build.
fetch() {
  local status
  status=$(curl --silent --show-error --location --retry 2 --connect-timeout 30 --max-time 600 \
    --output "$1" --write-out '%{http_code}' "$release/$1") || fail "cannot download $release/$1"
  [ "$status" != 404 ] || return 1
  [ "$status" = 200 ] || fail "cannot download $release/$1: the server answers $status"
}

program=crdvet
case $RUNNER_OS in
  Linux) os=linux ;;
  macOS) os=macos ;;
  Windows) os=windows program=crdvet.exe ;;
  *) os=$RUNNER_OS ;;
esac
case $RUNNER_ARCH in
  X64) arch=x86_64 ;;
  ARM64) arch=aarch64 ;;
  *) arch=$RUNNER_ARCH ;;
esac

[ ! -x "$root/bin/$program" ] || found
[ -n "$RELEASES" ] || none "this copy of the action comes from no repository with releases"

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$source/Cargo.toml" | head -n 1)
release=${RELEASES%/}/v$version
name=crdvet-$version-$arch-$os
archive=$name.tar.gz
cd "$(mktemp -d "$RUNNER_TEMP/download.XXXXXX")"

fetch SOURCE_DIGEST || none "there is no release v$version"
[ "$(cat SOURCE_DIGEST)" = "$digest" ] || none "the source has changed since v$version"
fetch "$archive" || none "v$version has no archive for $arch-$os"
fetch SHA256SUMS || fail "v$version has no SHA256SUMS to check $archive against"

expected=$(awk -v archive="$archive" '$2 == archive { print $1 }' SHA256SUMS)
if command -v sha256sum >/dev/null; then actual=$(sha256sum <"$archive"); else actual=$(shasum -a 256 <"$archive"); fi
[ "${actual%% *}" = "$expected" ] || fail "$archive does not have the checksum that SHA256SUMS gives"

tar -xzf "$archive" "$name/$program"
mkdir -p "$root/bin"
mv "$name/$program" "$root/bin/"
found
