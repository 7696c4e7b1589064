PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check

.PHONY: demo test lint cassettes model bench-traces bench-stores bench-near bench-ranking bench-selection bench-batching \
	bench-inbound bench-context soak

demo: $(VENV)/demo.installed
	@$(BIN)/python -m examples.demo $(ARGS)

test: $(VENV)/dev.installed
	$(BIN)/python -m pytest -q -n 2 $(ARGS)

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: $(VENV)/dev.installed
	$(BIN)/python -c 'from governor_core.embedding import MiniLM; MiniLM()'

cassettes: $(VENV)/dev.installed
	$(BIN)/python -m tests.recorded.record $(ARGS)

bench-traces: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.traces $(TRACES)

bench-stores: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.stores $(ARGS)

bench-near: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.near_matches $(DATA) $(ARGS)

bench-ranking: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.ranking $(ARGS)

bench-selection: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.selection $(DATA) $(ARGS)

bench-batching: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.batching $(ARGS)

bench-inbound: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.inbound $(DATA) $(TRACES)

bench-context: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.context $(TRACES)

soak: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.soak $(ARGS)

$(VENV)/%.installed: requirements/%.txt requirements/demo.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable . --requirement $<
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
