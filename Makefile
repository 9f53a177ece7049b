PYTHON ?= python3
VENV ?= .venv
# Empty it to get the newest versions instead: make test CONSTRAINTS= VENV=/tmp/newest
CONSTRAINTS ?= constraints.txt

BIN := $(VENV)/bin
LAB := $(BIN)/lab
MARKED_DOCS := docs/guide.md docs/guide.ru.md
# Where tools/fetch-tofu.sh puts OpenTofu.
export PATH := $(CURDIR)/.tools/tofu/bin:$(PATH)

.PHONY: help setup image demo test lint quick docs bench
.NOTPARALLEL:

help: ## Show these targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile

setup: $(VENV)/.installed ## Make the virtual environment

$(VENV)/.installed: pyproject.toml $(CONSTRAINTS)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "cm-lab needs Python 3.11 or newer. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet $(if $(CONSTRAINTS),--constraint $(CONSTRAINTS)) --editable '.[dev]'
	@touch $@

image: setup ## Build the node image, fetching the bootstrap tool if no registry answers
	@sh tools/ensure-image.sh $(LAB)

demo: image ## Run the lesson's five experiments, then clean up
	@$(LAB) run drift converge idempotent check scale; status=$$?; $(LAB) clean; exit $$status

test: lint image ## Lint, type-check, and run every test on real containers
	@sh tools/fetch-tofu.sh
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not alone'
	$(BIN)/pytest -m alone

lint: setup ## Run ruff, mypy, import-linter and shellcheck
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	find demo lab stand tools .ci -type f \( -name '*.sh' -o -name run \) -exec $(BIN)/shellcheck {} +

quick: setup ## Run the tests that need no engine
	$(BIN)/pytest --quiet --numprocesses 2 -m 'not engine'

docs: image ## Measure the numbers in the guides anew; write the README's picture and the schema
	$(BIN)/python tools/picture.py docs/converge.svg
	$(LAB) lesson update $(MARKED_DOCS)
	$(BIN)/python -c 'from lab.scenario.model import schema_text; print(schema_text(), end="")' > docs/scenario.schema.json

bench: image .tools/molecule/.installed ## Compare speed with Molecule and with bare Ansible
	$(BIN)/python bench/compare.py .tools/molecule

.tools/molecule/.installed: bench/requirements.txt
	$(PYTHON) -m venv .tools/molecule
	.tools/molecule/bin/python -m pip install --quiet --requirement bench/requirements.txt
	@touch $@
