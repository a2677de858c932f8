# Builds the four prebuilt binaries, packs them into one tarball, and tries that on each target.
# A version tag also publishes it.
name: release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  glibc:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        arch: [x64, arm64]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: npm ci --ignore-scripts
      - run: node test/setup/install-tools.js g++-glibc-2.28-${{ matrix.arch }}
      - run: node test/setup/release-build.js ${{ matrix.arch }}
      - uses: actions/upload-artifact@v4
        with:
          name: prebuild-glibc-${{ matrix.arch }}
          path: prebuilds
          if-no-files-found: error

  musl:
    runs-on: ${{ matrix.runner }}
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    steps:
      - uses: actions/checkout@v4
      - run: >
          docker run --rm --volume "$PWD:/src" --workdir /src node:20-alpine3.18 sh -ec '
          apk add g++ linux-headers make python3;
          npm ci --omit=dev --ignore-scripts;
          node js/install/prebuild.js'
      - uses: actions/upload-artifact@v4
        with:
          name: prebuild-musl-${{ matrix.runner }}
          path: prebuilds
          if-no-files-found: error

  pack:
    needs: [glibc, musl]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          pattern: prebuild-*
          path: prebuilds
          merge-multiple: true
      # That script would replace the x64 binaries with ones for this runner's glibc.
      - run: npm pkg delete scripts.prepare
      - run: npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: hitrace-*.tgz

  try:
    needs: pack
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        image: ['node:20-buster-slim', 'node:26-slim', 'node:20-alpine', 'node:26-alpine']
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - env:
          APP: require('hitrace').hiTraceChain.run('job', () => require('bcrypt').hash('a', 4))
        run: |
          docker run --rm --interactive --env APP --volume "$PWD:/dist" --workdir /app \
            ${{ matrix.image }} sh -e <<'EOF'
          npm install --ignore-scripts /dist/hitrace-*.tgz bcrypt@6 </dev/null
          npx hitrace record -o recording -- node -e "$APP" </dev/null
          npx hitrace export recording --format text </dev/null | grep 'B|.*bcrypt:Encrypt'
          EOF

  try-elsewhere:
    needs: pack
    runs-on: ${{ matrix.runner }}
    strategy:
      matrix:
        runner: [macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - run: npm install ./hitrace-*.tgz
      - run: node -p "require('hitrace').hiTraceChain.run('job', () => 'it-works')" | grep it-works

  publish:
    if: github.ref_type == 'tag'
    needs: [try, try-elsewhere]
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      # The file is named after package.json's version, so a tag that differs fails here.
      - run: npm publish "./hitrace-${GITHUB_REF_NAME#v}.tgz"
