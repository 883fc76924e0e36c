PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint lint-workflows test-install test-image test-llm fuzz benchmark docs lock

demo: $(VENV)/.run  ## Run the main job on a bundled project with its history
	$(BIN)/tmbot run fixtures/zlib

test: $(VENV)/.test  ## Run the tests; TMBOT_CORPUS adds those on real models
	$(BIN)/pytest --numprocesses auto

lint: $(VENV)/.lint  ## Check style, types and layers
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-workflows: $(VENV)/.lint  ## Check the action and every workflow; needs actionlint and shellcheck
	actionlint .github/workflows/*.yml workflows/*.yml
	sed -n '/^```yaml/,/^```/p' README.md | grep -v '^```' | actionlint -
	shellcheck .ci/* scripts/*
	$(BIN)/zizmor --offline --quiet action.yml .github/dependabot.yml .github/workflows/*.yml workflows/*.yml
	$(BIN)/check-jsonschema --builtin-schema vendor.github-actions action.yml

test-install: $(VENV)/.run  ## Install a wheel and a git URL elsewhere, and run each
	PATH="$(abspath $(BIN)):$$PATH" scripts/test-install

test-image: $(VENV)/.test  ## Build the image and run it as a runner would; needs root and buildah
	PATH="$(abspath $(BIN)):$$PATH" scripts/test-image

test-llm: $(VENV)/.test  ## Try the LLM reader on a real llama.cpp server; see docs/readers.md
	PATH="$(abspath $(BIN)):$$PATH" scripts/llama-check

fuzz: $(VENV)/.test  ## Run the property tests on many more inputs, unseeded
	$(BIN)/pytest --numprocesses auto -m hypothesis --hypothesis-profile fuzz

benchmark: $(VENV)/.test  ## Measure speed and memory; needs TMBOT_CORPUS
	$(BIN)/python -m benchmarks

docs: $(VENV)/.run  ## Write docs/rules.md from the rules and their mutants, and the schemas from their declarations
	$(BIN)/python -m tmbot.cli.rule_examples fixtures/zlib fixtures/pastebox
	$(BIN)/tmbot explain --format markdown > docs/rules.md
	$(BIN)/python -m tmbot.schemas

lock: $(VENV)/.run  ## Pin the action's dependencies and their installer, with hashes
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --generate-hashes \
		--no-header --output-file requirements.txt
	echo uv | $(BIN)/uv pip compile - --quiet --universal --python-version 3.11 --generate-hashes \
		--no-header --no-annotate --output-file requirements-installer.txt

$(VENV)/.run: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: $(VENV)/.run
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
