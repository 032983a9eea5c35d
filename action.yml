name: crdvet
description: Audit, validate, test and diff Kubernetes CRDs and OpenAPI documents, with no cluster
branding:
  icon: shield
  color: blue

inputs:
  args:
    description: The command and its arguments, split at blanks, such as `diff origin/main...:crds crds`
    default: audit
  since:
    description: For a catalog, the revision that a pull request starts from. It is fetched if need be, and `audit` gets `--history --since` with it.
    default: ""
  working-directory:
    description: Where to run it
    default: .
  sarif:
    description: Set to `true` to upload the findings to code scanning, which needs the permission security-events write
    default: "false"
  category:
    description: The category of that upload. By default it is made of the working directory and the arguments.
    default: ""
  releases:
    description: Where to download from, such as a mirror with the folder `v0.1.0`. By default, the releases of this action's repository.
    default: ""

outputs:
  exit-code:
    description: 0 where the check passed, 1 where findings fail it, 2 where crdvet could not do the job
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: download
      shell: bash
      env:
        RELEASES: ${{ inputs.releases || github.action_repository && format('{0}/{1}/releases/download', github.server_url, github.action_repository) || '' }}
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"

    - id: cache
      if: steps.download.outputs.found != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.download.outputs.root }}
        key: crdvet-${{ runner.os }}-${{ runner.arch }}-${{ steps.download.outputs.digest }}

    - id: build
      if: steps.download.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        ROOT: ${{ steps.download.outputs.root }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    # Saved at once, since a job that the gate fails would not save it at its end.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.download.outputs.root }}
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ROOT: ${{ steps.download.outputs.root }}
        ARGS: ${{ inputs.args }}
        SINCE: ${{ inputs.since }}
        CATEGORY: ${{ inputs.category }}
        WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"

    - if: inputs.sarif == 'true' && steps.check.outputs.exit-code <= 1
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: ${{ steps.check.outputs.category }}

    - shell: bash
      env:
        CODE: ${{ steps.check.outputs.exit-code }}
      run: exit "$CODE"
