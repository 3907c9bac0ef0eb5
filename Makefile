PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint docs benchmark

demo: .venv/installed
	$(BIN)/netage demo --out demo-result --overwrite

test: .venv/installed-test
	$(BIN)/pytest

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/installed
	$(BIN)/python docs/refresh.py

benchmark: .venv/installed-benchmark
	$(BIN)/python -m benchmarks $(OPTIONS)

.venv/installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
