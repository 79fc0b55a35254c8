#!/usr/bin/env bash
# Turns the Action's inputs into one run of tfsift. action.yml sets the INPUT_ variables.
# macOS runners have Bash 3.2.
set -euo pipefail

# Git Bash would rewrite what looks like a POSIX path, as in -var=prefix=/prod, for a Windows program.
export MSYS2_ARG_CONV_EXCL='*' MSYS2_ENV_CONV_EXCL='TF_'

complain() {
  echo "::error::tfsift: $1"
}

fail() {
  complain "$1"
  exit 1
}

# is_on NAME VALUE
is_on() {
  case $2 in
    true) return 0 ;;
    false) return 1 ;;
  esac
  fail "the input $1 must be true or false"
}

is_given() {
  [[ $1 == *[![:space:]]* ]]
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

# The branch that the pull request is for, or nothing outside one. Some events do not name it.
base_branch() {
  local branch=${INPUT_BASE:-${PULL_BASE:-${MERGE_GROUP_BASE:-}}}
  if [[ -z $branch && (-n ${INPUT_PR:-}${COMMENTED_PULL:-} || ${EARLIER_EVENT:-} == pull_request*) ]]; then
    branch=${DEFAULT_BRANCH:-}
  fi
  echo "${branch#refs/heads/}"
}

arguments=()
if is_on comment "${INPUT_COMMENT:-true}"; then
  export TFSIFT_TOKEN=${INPUT_TOKEN:-}
  arguments+=(comment "--id=${INPUT_ID:-}" --skip-if=no-pr)
  if is_restricted; then arguments+=(--skip-if=no-token --skip-if=read-only); fi
  if [[ -n ${INPUT_PR:-} ]]; then arguments+=("--pr=$INPUT_PR"); fi
  if is_on skip-empty "${INPUT_SKIP_EMPTY:-false}"; then arguments+=(--skip-empty); fi
  if is_on labels "${INPUT_LABELS:-false}"; then arguments+=("--labels${INPUT_LABEL_PREFIX:+=$INPUT_LABEL_PREFIX}"); fi
elif is_on labels "${INPUT_LABELS:-false}"; then
  fail "a label is set along with the comment, so the input labels needs comment: true"
fi
# tfsift keeps TFSIFT_TOKEN from Terraform and its providers, but does not know this name.
unset INPUT_TOKEN

arguments+=("--outputs=$GITHUB_OUTPUT" "--trust=${INPUT_TRUST:-proven}")
add_lines --summary= "${GITHUB_STEP_SUMMARY:-}"
add_lines --config= "${INPUT_CONFIG:-}"
add_lines --schema= "${INPUT_SCHEMA:-}"
add_lines --terraform= "${INPUT_TERRAFORM:-}"
if is_on no-config "${INPUT_NO_CONFIG:-false}"; then arguments+=(--no-config); fi

# An expression that finds nothing gives an empty input, which must not open a gate.
since=${INPUT_SINCE:-} deny=${INPUT_DENY:-}
deny=${deny//,/$'\n'}
if [[ $since == *[![:space:]]*$'\n'*[![:space:]]* ]]; then fail "the input since takes one plan, or one folder of plans"; fi
add_lines --since= "$since"
if is_on fail-if-more "${INPUT_FAIL_IF_MORE-false}"; then
  is_given "$since" || fail "fail-if-more needs the earlier plan, but the input since is empty"
  arguments+=(--detailed-exitcode)
fi
if is_on same-source "${INPUT_SAME_SOURCE:-false}"; then arguments+=(--same-source); fi
if is_given "${INPUT_ALLOW:-}" && ! is_given "$deny"; then fail "allow makes exceptions to deny, but the input deny is empty"; fi
add_lines --deny= "$deny"
add_lines --allow= "${INPUT_ALLOW:-}"

if is_on run-plan "${INPUT_RUN_PLAN:-false}"; then
  if is_given "${INPUT_PLAN:-}"; then fail "give the input plan or run-plan: true, not both"; fi
  arguments+=(--plan --)
  add_lines "" "${INPUT_PLAN_FLAGS:-}"
else
  if is_given "${INPUT_PLAN_FLAGS:-}"; then fail "the input plan-flags needs run-plan: true"; fi
  # The step that should have named the plan may have failed. So tfsift still runs, to replace the comment, and fails.
  is_given "${INPUT_PLAN:-}" || complain "there is no plan; give the input plan, or run-plan: true"
  arguments+=(--)
  add_lines "" "${INPUT_PLAN:-}"
fi

directory=${INPUT_WORKING_DIRECTORY:-.}
if [[ ! -d $directory ]]; then
  # The last comment and label must not stand for this commit. tfsift finds them by the directory that it runs in.
  mkdir -p -- "$directory"
  trap 'rmdir -- "$directory"' EXIT
  failure="the directory $directory does not exist; deleting it destroys nothing that it has made"
  (cd -- "$directory" && exec tfsift "--failure=$failure" "${arguments[@]}" </dev/null)
  exit 1
fi
cd -- "$directory"

base=$(base_branch)
if [[ -n $base ]]; then
  # If the fetch fails, tfsift looks for the event's base by itself. Of the inputs it knows nothing.
  if bash "$GITHUB_ACTION_PATH/action/fetch-base.sh" "$base" </dev/null || [[ -n ${INPUT_BASE:-}${INPUT_PR:-} ]]; then
    arguments=("--base=refs/tfsift/base/$base" "${arguments[@]}")
  fi
fi
unset FETCH_TOKEN

exec tfsift "${arguments[@]}" </dev/null
