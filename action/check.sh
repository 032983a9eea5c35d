#!/usr/bin/env bash
# Runs the program in ROOT with ARGS. Sets the outputs `exit-code`, `sarif-file` and `category`, and never fails for
# a finding, so that the upload can follow.
set -euo pipefail
read -r -d '' -a args <<<"${ARGS?}" || true
results=$(mktemp -d "$RUNNER_TEMP/results.XXXXXX")

# A checkout has one commit by default. If the fetch fails, crdvet says what is missing.
if [ -n "${SINCE-}" ]; then
  if git rev-parse --verify --quiet --end-of-options "${SINCE%%...*}^{commit}" >/dev/null; then :
  elif git fetch --quiet --depth=1 --end-of-options origin "$SINCE"; then SINCE=$(git rev-parse FETCH_HEAD)
  fi
  [[ " ${args[*]-} " == *" --history "* ]] || args+=(--history)
  args+=("--since=$SINCE")
fi

code=0
"$ROOT/bin/crdvet" --format github --also "markdown=$results/summary.md" --also "sarif=$results/crdvet.sarif" \
  ${args[@]+"${args[@]}"} || code=$?
[ "$code" -gt 1 ] || cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"

# Code scanning replaces the results of a category, so each use needs its own, and the same one in every run.
# Commit ids are left out of it, since they may be those of one pull request. Tags and branches tell two uses apart.
category=crdvet
[ "$WORKING_DIRECTORY" = . ] || category+=" $WORKING_DIRECTORY"
if [ "${args[*]-}" != audit ]; then
  for word in ${args[@]+"${args[@]}"}; do
    while [[ $word =~ (^|[.=])[0-9a-f]{7,40}($|[.:^~].*) ]]; do
      word=${word%"${BASH_REMATCH[0]}"}${BASH_REMATCH[1]}${BASH_REMATCH[2]}
    done
    [[ -z $word || $word == ... || $word == .. ]] || category+=" $word"
  done
fi

{
  echo "exit-code=$code"
  echo "sarif-file=$results/crdvet.sarif"
  echo "category=${CATEGORY:-$category}"
} >>"$GITHUB_OUTPUT"
