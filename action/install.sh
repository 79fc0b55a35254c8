#!/usr/bin/env bash
# Puts tfsift on the PATH of later steps: the one already there, else this Action's release on RELEASE_SERVER, else a build.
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

# tagged_commit REPOSITORY TAG: nothing if there is no such tag.
tagged_commit() {
  # An annotated tag has a second line, with its commit.
  GIT_TERMINAL_PROMPT=0 git ls-remote "$1" "refs/tags/$2" "refs/tags/$2^{}" | tail -n 1 | cut -f 1
}

# Where the release of this very source lies, or nothing. The runner keeps an action in _actions/OWNER/NAME/REF. The
# context cannot say which, as inside another composite action it speaks of that one.
release_url() {
  local place='/_actions/([^/]+/[^/]+)/(.+)$' repository ref tag commit
  [[ -n ${RELEASE_SERVER:-} && ${GITHUB_ACTION_PATH//\\//} =~ $place ]] || return 0
  repository=$RELEASE_SERVER/${BASH_REMATCH[1]} ref=${BASH_REMATCH[2]%/}
  tag=v$(awk -F '"' '/^version = / { print $2; exit }' "$GITHUB_ACTION_PATH/Cargo.toml")

  # A later commit has the same version in Cargo.toml, and may pass flags that the release lacks.
  if [[ $ref != "$tag" ]]; then
    commit=$(tagged_commit "$repository" "$tag")
    [[ -n $commit && ($commit == "$ref" || $commit == "$(tagged_commit "$repository" "$ref")") ]] || return 0
  fi
  echo "$repository/releases/download/$tag"
}

download() {
  curl --fail --silent --show-error --location --retry 3 --max-time 120 --output "$1" "$release/$1"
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

if command -v tfsift >/dev/null; then exit 0; fi

# Outside the checkout, so that a pull request's own Cargo or rustup settings do not apply.
root=$RUNNER_TEMP/tfsift
mkdir -p "$root/bin"
cd "$root"

asset=$(asset_name)
release=$(release_url) || release=
if [[ -n $release && -n $asset ]] && download SHA256SUMS && download "$asset"; then
  unpack "$asset"
else
  echo "There is no release of tfsift for this ref and runner, so it is built from source."
  build
fi
echo "$root/bin" >>"$GITHUB_PATH"
