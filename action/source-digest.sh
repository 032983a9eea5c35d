#!/usr/bin/env bash
# Prints a digest of all that the program is built from. A release publishes its own as SOURCE_DIGEST.
set -euo pipefail
cd "$(dirname "$0")/.."
find Cargo.toml Cargo.lock crates -type f -print0 | LC_ALL=C sort -z | xargs -0 git hash-object --no-filters |
  git hash-object --stdin
