PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test known-results

run: .venv/.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" snakemake all --cores 8 --resources gpu=1

test: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

known-results: .venv/.installed
	CITELENS_RECORD_RESULTS=1 $(BIN)/pytest tests/workflow/test_run.py -k known_results

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
