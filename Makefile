PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test

run: .venv/.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" snakemake all --cores 8 --resources gpu=1

test: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
