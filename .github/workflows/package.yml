name: Package

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  engine:
    strategy:
      fail-fast: false
      matrix:
        # A platform is named as Node names it. The oldest Ubuntu gives the widest choice of glibc.
        include:
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025, suffix: .exe, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: cargo build --locked --release --package concierge
      - name: Check that it runs and stores a Ticket
        env:
          CONCIERGE_STATE_DIR: target/state
        run: |
          mkdir target/state
          target/release/concierge ticket add "Say hello"
          target/release/concierge backup target/backup.sqlite
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/release/concierge${{ matrix.suffix }}
          if-no-files-found: error

  package:
    needs: engine
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup default 1.95
      # Each engine lands in a directory with its platform's name.
      - uses: actions/download-artifact@v4
        with:
          path: target/engines
          pattern: "{linux,darwin,win32}-*"
      - run: cargo xtask pack --engines target/engines
      - uses: actions/upload-artifact@v4
        with:
          name: dsh-concierge
          path: target/pack/*.tgz
          if-no-files-found: error
