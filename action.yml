name: crdvet
description: Audit, validate, test and diff Kubernetes CRDs and OpenAPI documents, with no cluster
branding:
  icon: shield
  color: blue

inputs:
  args:
    description: The command and its arguments, split at blanks, such as `diff origin/main...:crds crds`
    default: audit
  working-directory:
    description: Where to run it. Annotations need paths from the top of the repository.
    default: .
  sarif:
    description: Set to `true` to upload the findings to code scanning, which needs the permission security-events write
    default: "false"

outputs:
  exit-code:
    description: 0 where the check passed, 1 where findings fail it, 2 where crdvet could not do the job
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "hash=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)" >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/crdvet
        key: crdvet-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/crdvet"

    # Saved at once, since a job that the gate fails would not save it at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/crdvet
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: |
        read -r -d '' -a args <<<"$ARGS" || true
        code=0
        "$RUNNER_TEMP/crdvet/bin/crdvet" --format github \
          --also "markdown=$RUNNER_TEMP/crdvet.md" --also "sarif=$RUNNER_TEMP/crdvet.sarif" "${args[@]}" || code=$?
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        # A job summary holds 1 MiB.
        [ "$code" -gt 1 ] || head -c 1000000 "$RUNNER_TEMP/crdvet.md" >>"$GITHUB_STEP_SUMMARY"

    - if: inputs.sarif == 'true' && steps.check.outputs.exit-code <= 1
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/crdvet.sarif
        category: crdvet

    - shell: bash
      env:
        CODE: ${{ steps.check.outputs.exit-code }}
      run: exit "$CODE"
