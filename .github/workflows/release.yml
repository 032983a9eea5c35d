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
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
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
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum crdvet-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes crdvet-*.tar.gz SHA256SUMS
