#!/usr/bin/env bash
# Puts tfsift on the PATH of later steps: the one already there if it is new enough, else the release at RELEASE_URL, else a build.
set -euo pipefail

fail() {
  echo "::error::tfsift: $1"
  exit 1
}

# The release's archive for this runner, or nothing.
asset_name() {
  case "${RUNNER_OS:-}-${RUNNER_ARCH:-}" in
    Linux-X64) echo tfsift-x86_64-unknown-linux-musl.tar.gz ;;
    Linux-ARM64) echo tfsift-aarch64-unknown-linux-musl.tar.gz ;;
    macOS-X64) echo tfsift-x86_64-apple-darwin.tar.gz ;;
    macOS-ARM64) echo tfsift-aarch64-apple-darwin.tar.gz ;;
    Windows-X64) echo tfsift-x86_64-pc-windows-msvc.zip ;;
  esac
}

download() {
  curl --fail --silent --show-error --location --retry 3 --max-time 120 --output "$1" "$RELEASE_URL/$1"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

unpack() {
  local expected
  expected=$(awk -v name="$1" '$2 == name { print $1 }' SHA256SUMS)
  [[ $(sha256 <"$1") == "$expected" ]] || fail "$1 does not match the release's SHA256SUMS, so it was not installed"
  if [[ $1 == *.zip ]]; then unzip -q -o "$1" tfsift.exe -d bin; else tar -xzf "$1" -C bin tfsift; fi
}

build() {
  command -v cargo >/dev/null ||
    fail "there is no release to download and no cargo to build with; install tfsift or Rust 1.95 in an earlier step"
  cargo install --locked --path "$GITHUB_ACTION_PATH" --root . --target-dir target ||
    fail "the build failed; it needs Rust 1.95 or later and a C compiler"
}

if command -v tfsift >/dev/null; then
  # --version alone would succeed; an unknown flag before it does not.
  if tfsift --outputs=unused --deny=destroy --version >/dev/null 2>&1; then exit 0; fi
  echo "::notice::tfsift: the tfsift on PATH is older than this Action, so the Action's own is installed ahead of it"
fi

# Outside the checkout, so that a pull request's own Cargo or rustup settings do not apply.
root=$RUNNER_TEMP/tfsift
mkdir -p "$root/bin"
cd "$root"

asset=$(asset_name)
if [[ -n ${RELEASE_URL:-} && -n $asset ]] && download SHA256SUMS && download "$asset"; then
  unpack "$asset"
else
  echo "There is no release of tfsift for this ref and runner, so it is built from source."
  build
fi
echo "$root/bin" >>"$GITHUB_PATH"
