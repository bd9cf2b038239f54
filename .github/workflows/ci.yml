name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20, cache: npm }
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        env:
          # Ubuntu's chromium is a snap, and the runner has Chrome already.
          VWB_CHROMIUM: /usr/bin/google-chrome
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: extension-and-screenshots
          path: |
            dist/vector-workbench.vsix
            test-results/*.png

  # Many tests of `npm test` write their stand-ins for a POSIX shell, so Windows runs a few that need none.
  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20, cache: npm }
      - run: npm run test:install
      - run: npm test
        if: runner.os != 'Windows'
      - run: npx vitest run --project unit test/api/frontmatter test/core/platforms test/core/pages test/core/plugins
        if: runner.os == 'Windows'
