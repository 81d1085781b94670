# This score is feedback. The instructor's own run, with hidden checks too, decides the grade.
name: Check

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      - name: Install
        id: install
        run: python -m pip install --quiet --editable .
@set_up@      - name: Run the public checks
        run: python -m autograder.platforms.ci check
      - name: Add a font for Chinese names and reports
        if: ${{ !cancelled() }}
        run: >
          dpkg -s fonts-noto-cjk >/dev/null 2>&1 ||
          { sudo apt-get update -qq && sudo apt-get install -qq fonts-noto-cjk; } || true
      - name: Build the report
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: python -m autograder.platforms.ci report
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: ci-results/
          retention-days: 14
