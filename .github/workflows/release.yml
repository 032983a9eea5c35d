name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  build:
    needs: checks
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable
      - run: cargo xtask dist
      - name: Try the archive
        run: |
          mkdir unpacked
          tar -xzf target/dist/crdvet-*.tar.gz -C unpacked --strip-components 1
          test "$(unpacked/crdvet --version)" = "crdvet ${GITHUB_REF_NAME#v}"
          unpacked/crdvet test corpora/testing
      - name: Check that it needs no shared library
        if: runner.os == 'Linux'
        run: |
          readelf --program-headers --dynamic unpacked/crdvet >headers.txt
          if grep -E 'INTERP|NEEDED' headers.txt; then exit 1; fi
      - uses: actions/upload-artifact@v4
        with:
          name: crdvet-${{ matrix.os }}
          path: target/dist/crdvet-*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum crdvet-*.tar.gz >SHA256SUMS
          action/source-digest.sh >SOURCE_DIGEST
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes crdvet-*.tar.gz SHA256SUMS SOURCE_DIGEST
