#!/usr/bin/env bash
# fetch-base.sh BRANCH: fetches that branch of the workflow's repository into refs/tfsift/base/BRANCH, with the history
# down to its merge base with HEAD. FETCH_TOKEN may read the repository. It fails outside a clone.
set -euo pipefail

readonly base=refs/tfsift/base/$1
readonly refspec=+refs/heads/$1:$base

until [[ -e .git ]]; do
  [[ ! . -ef .. ]] || exit 1
  cd -P ..
done

# With --git-dir, Git also works in a container whose user does not own the checkout.
in_clone() {
  git --git-dir=.git -c core.fsmonitor=false -c core.hooksPath=/dev/null "$@"
}

# A setting in the environment is in no file and on no command line.
set_for_git() {
  local count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" "GIT_CONFIG_COUNT=$((count + 1))"
}

# The remote `origin` may be a fork, so the repository is named by its URL.
fetch() {
  GIT_TERMINAL_PROMPT=0 in_clone fetch --quiet --no-tags --no-recurse-submodules --no-auto-gc --no-write-fetch-head \
    "$@" "${GITHUB_SERVER_URL%/}/$GITHUB_REPOSITORY" "$refspec"
}

is_shallow() {
  [[ $(in_clone rev-parse --is-shallow-repository) == true ]]
}

if [[ -n ${FETCH_TOKEN:-} ]]; then
  header=http.${GITHUB_SERVER_URL%/}/.extraheader
  # An empty value drops the header that actions/checkout may have left. GitHub refuses two.
  set_for_git "$header" ""
  set_for_git "$header" "Authorization: basic $(printf 'x-access-token:%s' "$FETCH_TOKEN" | base64 | tr -d '\r\n')"
fi

if is_shallow; then fetch --deepen=100; else fetch; fi
if is_shallow && ! in_clone merge-base HEAD "$base" >/dev/null; then fetch --unshallow; fi
