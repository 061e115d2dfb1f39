# Copy this to .github/workflows/breakeven.yml in your translator's repository, and write the
# OWNER/NAME of the copy of Breakeven that you use below. It has to stand in this file: a pull
# request from a fork gets none of your repository's variables or secrets.
name: Breakeven

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4

      - uses: actions/checkout@v4
        with:
          repository: OWNER/breakeven
          path: .breakeven

      - uses: ./.breakeven/ci/action
        with:
          work: core
          variant: ./mine.ini
          prepare: make -j"$(nproc)"
          flags: --margin 5 --time-limit 480

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: breakeven
          path: out/gate
