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
    timeout-minutes: 120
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
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends fonts-noto-cjk octave poppler-utils
      - run: python -m pip install --editable ".[dev]"
      - run: autograder fetch
      - run: python -m pytest --numprocesses auto --dist loadfile

  examples:
    name: Grade the examples, guarded, with no flag
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, isolation: landlock }
          - { os: ubuntu-24.04-arm, isolation: landlock }
          - { os: macos-latest, isolation: wasm }
          - { os: windows-latest, isolation: wasm }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      - run: python -m pip install .
      - run: autograder grade examples/handins --out results
      - name: Right answers earn full marks, and wrong ones do not
        shell: python
        env:
          ISOLATION: ${{ matrix.isolation }}
        run: |
          import json, os, pathlib
          files = pathlib.Path("results").glob("students/*/result.json")
          results = {file.parent.name: json.loads(file.read_bytes()) for file in files}
          python = {name: result for name, result in results.items() if "matlab" not in name}
          assert len(python) >= 11, sorted(results)
          for name, result in python.items():
              assert result["isolation"] == os.environ["ISOLATION"], name
              assert (result["score"] == 100) == ("right" in name), name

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
