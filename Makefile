PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: install install-dev test lint demo bench

# What the main job needs.
install: .venv/installed

# That, and what the tests and benchmarks need.
install-dev: .venv/installed-dev

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP_INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP_INSTALL) '.[dev]'
	touch $@

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Two processes, each with one thread for torch. An idle one takes over tests from the other.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

demo: install
	$(BIN)/python examples/demo.py

bench: install-dev
	$(BIN)/python -m benchmarks.speed $(ARGS)
