# Builds the files of a release, tests each on its own system, and puts them in a draft.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compiled:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-22.04]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Its settings, and the tests that it runs on each wheel, are in pyproject.toml.
      - run: pipx run "cibuildwheel>=3,<4" --output-dir dist
      - run: python check.py
      - run: python check.py -s dist -- --only standalone --wheel dist/*-cp312-*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/

  portable:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - run: python check.py -s dist -- --only pure extension
      - uses: actions/upload-artifact@v4
        with:
          name: portable
          path: dist/

  draft:
    if: github.ref_type == 'tag'
    needs: [compiled, portable]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
