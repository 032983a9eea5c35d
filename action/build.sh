#!/usr/bin/env bash
# Builds the program into ROOT.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)

# Away from the user's checkout, whose rust-toolchain.toml and .cargo/ are not meant for this build.
cd "$RUNNER_TEMP"
cargo install --locked --path "$source" --root "$ROOT" --target-dir "$RUNNER_TEMP/crdvet-target"
