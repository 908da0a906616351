name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup default 1.95
      - name: Allow user namespaces, which the sandbox and the offline tests need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo apt-get update && sudo apt-get install --yes bubblewrap
      - run: .ci/run

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95 && rustup target add wasm32-wasip2
      - run: cargo test --locked --workspace --exclude proctor --exclude proctor-conformance
      - run: cargo test --locked --release --package proctor --package proctor-conformance

  archives:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [linux, macos]
    strategy:
      matrix:
        system: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup default 1.95
      - run: scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: ${{ runner.os == 'macOS' && 'dist/*-apple-darwin.tar.gz' || 'dist/*gz' }}

  release:
    needs: archives
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." -- *gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
