name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ./dev ${{ matrix.command }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        command: [test, lint]
    container:
      image: debian:12
      # The tests run programs under GDB, and check that no child is left behind.
      options: --init --cap-add=SYS_PTRACE --security-opt=seccomp=unconfined
    steps:
      - name: Install what the actions need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - name: Trust the checkout, which belongs to the runner's user
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          git config --global --add safe.directory "$GITHUB_WORKSPACE/.git"
      - name: Install micromamba, for ruff and actionlint
        if: matrix.command == 'lint'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./dev ${{ matrix.command }}
      - name: Keep the packages
        if: matrix.command == 'test'
        uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages/profscope*
