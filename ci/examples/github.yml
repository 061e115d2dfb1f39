# Copy this to .github/workflows/breakeven.yml in your translator's repository. Set the repository
# variable BREAKEVEN_REPOSITORY to the OWNER/NAME of the copy of Breakeven that you use.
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
          repository: ${{ vars.BREAKEVEN_REPOSITORY }}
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
