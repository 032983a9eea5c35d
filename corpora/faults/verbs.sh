# The verbs of a `check`. tests/e2e/faults.rs sets CRDVET to the program, and SCRATCH to a folder outside the case.
# A check holds if it leaves nothing in $SCRATCH/missed.
set -u

# Runs the program, within 20 seconds and 2 GB.
crdvet() { (ulimit -d $((2 << 20)) && exec timeout 20 "$CRDVET" "$@"); }

miss() { echo "$*" >>"$SCRATCH/missed"; }

# expect STATUS ARG...: crdvet exits with STATUS, which may be a list such as 1,2.
expect() {
  local wanted=$1 status
  shift
  crdvet "$@" >"$SCRATCH/printed" 2>&1
  status=$?
  [[ ,$wanted, == *,$status,* ]] || miss "crdvet $* ended with $status, not $wanted: $(tail -n 5 "$SCRATCH/printed")"
}

# says REGEX, never REGEX: about what the last `expect` printed, in upper or lower case.
says() { grep -qiE -- "$1" "$SCRATCH/printed" || miss "does not say /$1/"; }
never() { ! grep -qiE -- "$1" "$SCRATCH/printed" || miss "says /$1/"; }

# holds COMMAND...: the command succeeds.
holds() { "$@" >/dev/null 2>&1 || miss "fails: $*"; }

# Commits the working folder, in a new repository if need be.
commit() {
  [ -e .git ] || git init -q -b main
  git add -A && git commit -qm commit
}
