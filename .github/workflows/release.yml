# action/install.sh relies on the names of these assets, and on the binary being at the top of each archive.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    # Each target is built on its own kind of machine, so that the binary can be run before it is packed.
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: 1.95.0
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update

      - name: Install musl's C compiler, for ring
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"

      - name: Build
        run: cargo install --locked --path . --target "$TARGET" --root built

      - name: Check that the tag is the version
        run: test "$(built/bin/tfsift --version)" = "tfsift ${GITHUB_REF_NAME#v}"

      - name: Check that the binary is static
        if: runner.os == 'Linux'
        run: file built/bin/tfsift | grep -E 'statically linked|static-pie linked'

      - name: Pack
        run: |
          mkdir dist built/bin/completions
          cp README.md LICENSE-APACHE LICENSE-MIT built/bin
          cd built/bin
          ./tfsift man >tfsift.1
          ./tfsift completions bash >completions/tfsift.bash
          ./tfsift completions zsh >completions/_tfsift
          ./tfsift completions fish >completions/tfsift.fish
          ./tfsift completions powershell >completions/tfsift.ps1
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "../../dist/tfsift-$TARGET.zip" -- *
          else
            tar -czf "../../dist/tfsift-$TARGET.tar.gz" -- *
          fi

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true

      - name: Publish the archives and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum tfsift-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tfsift-* SHA256SUMS
