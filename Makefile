# Each target sets up what it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
# Container images often set this, and each command would then compile the whole engine anew.
unexport PYTHONDONTWRITEBYTECODE
# uv installs several times as fast as pip. It is given the mirror that pip uses, if there is one,
# and pip takes over where only pip's settings reach a registry.
MIRROR = $${PIP_INDEX_URL:-$$($(BIN)/pip config get global.index-url 2>/dev/null)}
install = mirror="$(MIRROR)"; \
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		$${mirror:+--default-index "$$mirror"} --editable "$(1)" \
	|| $(BIN)/python -m pip install --quiet --editable "$(1)"

.PHONY: demo test quick lint benchmark

demo: .venv/installed
	$(BIN)/autograder grade examples/handins --out results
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
	@$(call install,.[benchmark])
	$(BIN)/python -m benchmarks

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	@echo "Installing into .venv. The first time takes about half a minute."
	@$(call install,.)
	@$(BIN)/python -m autograder.runtimes.needs_deno || { $(call install,.[wasm]); }
	@touch $@

.venv/installed-dev: .venv/installed
	@$(call install,.[dev])
	@touch $@
