PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SUITE ?= quick
BASE ?= $(shell cat results/asv/accepted)
COMMIT ?= HEAD
BENCH ?= .

.PHONY: run test peers bench bench-compare

run: $(VENV)/.run
	$(BIN)/ernbench run suite=$(SUITE)

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=baselines $(BIN)/lint-imports
	$(BIN)/pytest -q -n 2

peers: $(VENV)/.run
	$(BIN)/pip install -q -c constraints.txt -e '.[peers]'

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/history.py record '$(COMMIT)' --bench '$(BENCH)'

bench-compare: $(VENV)/.dev
	$(BIN)/python benchmarks/history.py compare '$(BASE)' '$(COMMIT)' --bench '$(BENCH)'

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ $(VENV)/.run
