# A tag such as v0.3.0 builds, tests and publishes that release. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # A rehearsal, which publishes nothing.

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  compiled:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install "cibuildwheel>=4.4,<5"
      - name: Build and test a wheel for each Python, as pyproject.toml says
        run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist/
          if-no-files-found: error

  source:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --upgrade pip build twine
      - name: Build the sdist, and the pure wheel from it
        run: UNO_ARENA_INTERPRETED=1 python -m build && twine check --strict dist/*
      - name: Test the pure wheel
        run: |
          python -m venv "$RUNNER_TEMP/pure"
          python -m pip --python "$RUNNER_TEMP/pure" install dist/*.whl --group test-everywhere
          "$RUNNER_TEMP/pure/bin/python" .ci/check_install.py interpreted
          "$RUNNER_TEMP/pure/bin/pytest" --numprocesses auto tests/{everywhere,released}
      - name: Test the sdist
        run: |
          python -m venv "$RUNNER_TEMP/sdist"
          python -m pip --python "$RUNNER_TEMP/sdist" install dist/*.tar.gz
          "$RUNNER_TEMP/sdist/bin/python" .ci/check_install.py compiled
      - uses: actions/upload-artifact@v4
        with:
          name: dist-source
          path: dist/
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [test, compiled, source]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write # PyPI trusts this workflow, so no token is stored.
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - name: Check that every file has the tag's version
        run: |
          name="dist/uno_arena-${GITHUB_REF_NAME#v}"
          for file in dist/*; do
            if [[ $file != "$name"-*.whl && $file != "$name.tar.gz" ]]; then
              echo "$file is not of $GITHUB_REF_NAME. Is RELEASE in arena/version.py the same?"
              exit 1
            fi
          done
      - uses: pypa/gh-action-pypi-publish@release/v1
