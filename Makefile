PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLDEST ?= $(VENV)/oldest
SUITE ?= quick
BASE ?= $(shell cat results/asv/accepted)
COMMIT ?= HEAD
BENCH ?= .
INSTALL := $(BIN)/uv pip install -q -p $(VENV) -c constraints.txt

# uv compiles nothing when it installs, so Python must keep what it compiles on a first import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-oldest site peers bench bench-compare

run: $(VENV)/.run
	$(BIN)/ernbench run suite=$(SUITE)

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=baselines $(BIN)/lint-imports
	$(BIN)/pytest -q -n 2

test-quick: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 -m "not slow"

# Every library that pyproject.toml names, at the oldest release that it allows and that has a wheel.
test-oldest: $(VENV)/.dev
	$(BIN)/uv venv -q --allow-existing $(OLDEST)
	$(BIN)/uv pip install -q -p $(OLDEST) --resolution lowest-direct --only-binary :all: --no-binary ernbench -e '.[cluster]'
	$(BIN)/uv pip install -q -p $(OLDEST) hypothesis pytest pytest-xdist mkdocs-material 'mkdocstrings[python]'
	$(OLDEST)/bin/pytest -q -n 2

site: $(VENV)/.dev
	$(BIN)/mkdocs build --strict

peers: $(VENV)/.run
	$(INSTALL) -e '.[peers]'

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/history.py record '$(COMMIT)' --bench '$(BENCH)'

bench-compare: $(VENV)/.dev
	$(BIN)/python benchmarks/history.py compare '$(BASE)' '$(COMMIT)' --bench '$(BENCH)'

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q uv

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e '.[dev]'
	touch $@ $(VENV)/.run
