name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install Rust
        run: rustup default 1.95 && rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
        with:
          # A pull request reads main's cache, and would only crowd it out with one of its own.
          save-if: ${{ github.ref == 'refs/heads/main' }}
      - name: Cache the Harness's wheel
        uses: actions/cache@v4
        with:
          path: ~/.cache/pip
          key: harness-${{ runner.os }}-${{ hashFiles('tests/kit/src/runtime.rs') }}
      - name: Install system packages
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends bubblewrap procps
          # Ubuntu keeps user namespaces from ordinary programs. The sandbox and the full-disk test need them.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo xtask test --all --install
      - run: cargo xtask demo
