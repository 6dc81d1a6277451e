# Each target makes the environment it needs in .venv. Choose the Python with: make demo PYTHON=python3.13
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check

demo: .venv/installed
	$(BIN)/heldout demo

test: .venv/installed-dev
	$(BIN)/pytest -n 2 $(TESTS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "heldout needs Python 3.11 or newer: set PYTHON")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
