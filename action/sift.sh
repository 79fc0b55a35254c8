#!/usr/bin/env bash
# Turns the Action's inputs into one run of tfsift. action.yml sets the INPUT_ variables.
# macOS runners have Bash 3.2.
set -euo pipefail

# is_on NAME VALUE
is_on() {
  case $2 in
    true) return 0 ;;
    false) return 1 ;;
  esac
  echo "::error::tfsift: the input $1 must be true or false"
  exit 1
}

# add_lines PREFIX TEXT: one argument for each line that is not blank.
add_lines() {
  local line
  while read -r line; do
    if [[ -n $line ]]; then arguments+=("$1$line"); fi
  done <<<"$2"
}

# A fork's run gets a read-only token and no secrets. So does Dependabot's, unless the workflow sets `permissions`.
is_restricted() {
  [[ ${HEAD_REPOSITORY:-$GITHUB_REPOSITORY} != "$GITHUB_REPOSITORY" || ${GITHUB_ACTOR:-} == 'dependabot[bot]' ]]
}

arguments=()
if is_on comment "${INPUT_COMMENT:-true}"; then
  export TFSIFT_TOKEN=${INPUT_TOKEN:-}
  arguments+=(comment "--id=${INPUT_ID:-}" --skip-if=no-pr)
  if is_restricted; then arguments+=(--skip-if=no-token --skip-if=read-only); fi
  if [[ -n ${INPUT_PR:-} ]]; then arguments+=("--pr=$INPUT_PR"); fi
  if is_on skip-empty "${INPUT_SKIP_EMPTY:-false}"; then arguments+=(--skip-empty); fi
fi
# tfsift keeps TFSIFT_TOKEN from Terraform and its providers, but does not know this name.
unset INPUT_TOKEN

arguments+=("--summary=${GITHUB_STEP_SUMMARY:-/dev/null}" "--outputs=$GITHUB_OUTPUT" "--trust=${INPUT_TRUST:-proven}")
add_lines --config= "${INPUT_CONFIG:-}"
add_lines --schema= "${INPUT_SCHEMA:-}"
add_lines --terraform= "${INPUT_TERRAFORM:-}"
if is_on no-config "${INPUT_NO_CONFIG:-false}"; then arguments+=(--no-config); fi
arguments+=(--)
add_lines "" "${INPUT_PLAN:-}"

exec tfsift "${arguments[@]}" </dev/null
