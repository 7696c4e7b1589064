PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check

.PHONY: demo test lint docs model valkey cassettes notebooks packaging test-lowest bench bench-traces bench-stores bench-load bench-near \
	bench-ranking bench-selection bench-batching bench-inbound bench-context bench-insight bench-read-ahead soak
.PHONY: bench-conversations bench-advice bench-prompt-cache bench-capacity
.PHONY: bench-confirmation bench-masking

demo: $(VENV)/demo.installed
	@$(BIN)/python -m examples.demo $(ARGS)

test: $(VENV)/dev.installed
	$(BIN)/python -m pytest -q -n 2 $(ARGS)

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/public_api.py

docs: $(VENV)/dev.installed
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

model: $(VENV)/dev.installed
	$(BIN)/python -c 'from governor_core.embedding import MiniLM; MiniLM()'

# The store tests run on Valkey too if it is on the PATH or here.
valkey: | $(BIN)/pip
	test -x $(VENV)/valkey/bin/valkey-server || micromamba create --yes --quiet --prefix $(abspath $(VENV))/valkey --channel conda-forge valkey-server

cassettes: $(VENV)/dev.installed
	$(BIN)/python -m tests.recorded.record $(ARGS)

notebooks: $(VENV)/dev.installed
	$(BIN)/python -m tests.test_notebooks

packaging: $(VENV)/dev.installed
	$(BIN)/python .ci/installs.py

# The oldest versions that pyproject.toml allows, with whichever test tools go with them.
test-lowest: $(VENV)/dev.installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)/lowest
	$(BIN)/python .ci/lowest.py > $(VENV)/lowest/requirements.txt
	$(BIN)/uv pip install --quiet --python $(VENV)/lowest --editable . --requirement $(VENV)/lowest/requirements.txt
	$(VENV)/lowest/bin/python -m pytest -q -n 2 $(ARGS)

bench: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.agents
	$(BIN)/python -m benchmarks.proxy
	$(BIN)/python -m benchmarks.footprint
	$(BIN)/python -m benchmarks.end_to_end

bench-insight: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.insight

bench-advice: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.advice $(TRACES)

bench-traces: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.traces $(TRACES)
	$(BIN)/python -m benchmarks.errors $(TRACES)

bench-stores: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.stores $(ARGS)
	$(BIN)/python -m benchmarks.sqlite_load

bench-capacity: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.capacity

bench-load: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.load $(ARGS)

bench-near: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.near_matches $(DATA) $(ARGS)

bench-ranking: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.ranking $(ARGS)

.PHONY: bench-offers bench-result-resources
bench-offers: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.offers $(DATA) $(TOOLS) $(ARGS)

bench-result-resources: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.result_resources $(TRACES)

bench-selection: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.selection $(DATA) $(ARGS)

bench-batching: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.batching $(ARGS)

bench-inbound: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.inbound $(DATA) $(TRACES)

bench-confirmation: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.confirmation $(DATA) $(ARGS)

bench-masking: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.masking $(ARGS)

bench-context: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.context $(TRACES)

bench-prompt-cache: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.prompt_cache $(DATA) $(ARGS)

bench-conversations: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.conversations $(DATA) $(ARGS)

bench-read-ahead: $(VENV)/demo.installed
	$(BIN)/python -m benchmarks.read_ahead $(DATA) $(ARGS)

soak: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.soak $(ARGS)

$(VENV)/%.installed: requirements/%.txt requirements/demo.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable . --requirement $<
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
