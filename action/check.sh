#!/usr/bin/env bash
# Runs the program in ROOT with ARGS. Sets the outputs `exit-code`, `sarif-file` and `category`, and never fails for
# a finding, so that the upload can follow.
set -euo pipefail
read -r -d '' -a args <<<"${ARGS?}" || true
results=$(mktemp -d "$RUNNER_TEMP/results.XXXXXX")

code=0
"$ROOT/bin/crdvet" --format github --also "markdown=$results/summary.md" --also "sarif=$results/crdvet.sarif" \
  ${args[@]+"${args[@]}"} || code=$?
[ "$code" -gt 1 ] || cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"

# Code scanning replaces the results of a category, so each use needs its own, and the same one in every run.
# Revisions and ranges are left out of it, since they may be the commits of one pull request.
category=crdvet
[ "$WORKING_DIRECTORY" = . ] || category+=" $WORKING_DIRECTORY"
if [ "${args[*]-}" != audit ]; then
  for word in ${args[@]+"${args[@]}"}; do
    word=${word##*:}
    [[ $word =~ [^./]\.\.([^/]|$) ]] || category+=" $word"
  done
fi

{
  echo "exit-code=$code"
  echo "sarif-file=$results/crdvet.sarif"
  echo "category=${CATEGORY:-$category}"
} >>"$GITHUB_OUTPUT"
