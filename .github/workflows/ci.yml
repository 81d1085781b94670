name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: make lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Gradescope's scripts are tested from its Python, 3.10. The last version is the default.
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.10
            ${{ matrix.python }}
          cache: pip
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes fonts-noto-cjk poppler-utils
      - run: python -m pip install --editable ".[dev]"
      - run: python -m pytest --numprocesses auto --dist loadfile

  container:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag autograder .
      - name: Grade the examples in the sandbox
        run: |
          docker run --rm --network none \
            --volume "$PWD/examples/handins:/handins:ro" --volume "$PWD/results:/results" \
            autograder grade /handins --out /results
          cat results/grades.csv
