name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      options: --privileged --init # The sandbox makes namespaces, and orphans must be reaped.
    steps:
      - name: Let the sandbox make user namespaces
        run: echo 0 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
      - name: Install what the next steps need
        run: apt-get update -qq && apt-get install -y -qq bzip2 ca-certificates git
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The checks clone this checkout.
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: .ci/run

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python tasks.py test
      - name: Check that the engine was compiled
        shell: bash
        run: .venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}/python .ci/check_install.py compiled
