# Each target sets up what it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test quick lint benchmark

# The examples are this project's own code, so they may run where there is no sandbox.
demo: .venv/installed
	$(BIN)/autograder grade examples/handins --out results --allow-unsandboxed
	@echo
	@echo "Open results/index.html for the class and each student's feedback."
	@echo "The gradebook is results/grades.csv."

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile

quick: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile -m "not slow"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy autograder benchmarks data docs report_template tools solutions/*.py
	for folder in solutions/*/; do \
		MYPYPATH="$$folder" $(BIN)/mypy "$$folder" || exit 1; \
	done
	$(BIN)/lint-imports
	$(BIN)/python -m tools.structure
	$(BIN)/python -m tools.catalogues
	for folder in assignments/*/; do \
		$(BIN)/autograder build --check --assignment "$$(basename "$$folder")" || exit 1; \
		$(BIN)/autograder translate --check --lang zh --assignment "$$(basename "$$folder")" || exit 1; \
	done

benchmark: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[benchmark]"
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. The first time takes a minute or two."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@
