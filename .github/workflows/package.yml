name: Package

# A tag is built and published. A run by hand only builds.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  engine:
    strategy:
      fail-fast: false
      matrix:
        # A platform is named as Node names it.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025, suffix: .exe, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
      # Otherwise the C in the engine is compiled for the runner's own version.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      ENGINE: target/${{ startsWith(matrix.platform, 'linux') && format('cross/engines/{0}', matrix.platform) || 'release' }}/concierge${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - name: Build against an old glibc
        if: runner.os == 'Linux'
        run: cargo xtask cross --no-run ${{ matrix.platform }}
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --locked --release --package concierge
      - name: Check that it runs and stores a Ticket
        run: |
          mkdir target/state
          concierge=("$ENGINE" --state-dir target/state)
          if [ "$RUNNER_OS" = Linux ]; then
            concierge=(docker run --rm --volume "$PWD:/checkout" --workdir /checkout almalinux:8 "${concierge[@]}")
          fi
          "${concierge[@]}" ticket add "Say hello"
          "${concierge[@]}" backup target/backup.sqlite
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.ENGINE }}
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
      - name: Name the repository, which provenance is checked against
        working-directory: crates/app/plugin
        run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: cargo xtask pack --engines target/engines ${NPM_SCOPE:+--scope "$NPM_SCOPE"}
        env:
          NPM_SCOPE: ${{ vars.NPM_SCOPE }}
      - name: Check that the tag, the package and the engine have one version
        if: github.ref_type == 'tag'
        working-directory: target/pack/dsh-concierge
        run: |
          test "v$(jq -r .version package.json)" = "$GITHUB_REF_NAME"
          test "$(bin/linux-x64/concierge --version)" = "concierge ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: dsh-concierge
          path: |
            target/pack/*.tgz
            target/pack/npm/*.tgz
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: npm
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          name: dsh-concierge
      - name: Publish the engines, and then the plugin that depends on them
        if: vars.NPM_SCOPE != ''
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "\${NPM_TOKEN}"
          version=${GITHUB_REF_NAME#v}
          if [[ $version == *-* ]]; then tag=next; else tag=latest; fi
          for tarball in ./npm/*-dsh-concierge-{linux,darwin,win32}-*.tgz ./npm/*-dsh-concierge-"$version".tgz; do
            name=$(tar -xzOf "$tarball" package/package.json | jq -r .name)
            # A run that failed half-way can be repeated.
            if [ -z "$(npm view "$name@$version" version 2> /dev/null)" ]; then
              npm publish "$tarball" --provenance --access public --tag "$tag"
            fi
          done
      - name: Attach the tarball that has every engine
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" ./*.tgz --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
