PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow known-results

run: .venv/.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" snakemake all --cores 8 --resources gpu=1

test: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/python -m compileall -q src # or each job of the workflow's tests may compile the package again
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

test-slow: .venv/.installed
	$(BIN)/pytest -m slow

known-results: .venv/.installed
	CITELENS_RECORD_RESULTS=1 $(BIN)/pytest tests/workflow/test_run.py -k known_results

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
