# Needs Python 3.11 or later. docs/deployment.md gives the same commands without make.

RECENT = -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python $(RECENT) 2>/dev/null && echo $$python && break; done)
BIN = .venv/bin
INSTALLER ?= $(BIN)/pip install
COMPOSE ?= docker compose

.PHONY: help install serve test accuracy lint lint-docker format constraints reader

help:  ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

install: .venv/installed  ## Install into .venv

serve: .venv/installed  ## Serve on http://localhost:8000; ARGS="--port 9000" passes options
	$(BIN)/inkdigit serve $(ARGS)

test: .venv/installed-test  ## Run the tests on every core; ARGS passes options to pytest
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --dist loadgroup \
		--no-loadscope-reorder -p no:anyio -p no:schemathesis $(ARGS)

accuracy: .venv/installed  ## Score the reader on SETS=folder; BASELINE=folder holds it to an earlier run
	$(BIN)/inkdigit evaluate reader "$(or $(SETS),$(error Name a folder of labelled sets: make accuracy SETS=folder))" \
		$(if $(BASELINE),--baseline "$(BASELINE)") $(ARGS)

lint: .venv/installed-test .venv/installed-lint  ## Check style, types and the import rules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-docker:  ## Check the Docker files; needs hadolint and Compose, but no engine
	hadolint Dockerfile
	$(COMPOSE) config --quiet
	INKDIGIT_ADMIN_KEY=any $(COMPOSE) -f docker-compose.yml -f docker-compose.network.yml config --quiet

format: .venv/installed-lint  ## Format the code and sort its imports
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format

constraints: | $(BIN)/pip  ## Pin what pyproject.toml asks for; ARGS=--upgrade moves the pins
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--fork-strategy fewest --no-annotate --custom-compile-command "make constraints" \
		--quiet --output-file constraints.txt $(ARGS)

reader: .venv/installed  ## Train the shipped line finder and reader further, in about two hours; docs/accuracy.md says what it needs
	PATH="$(CURDIR)/$(BIN):$$PATH" model/pretrained/remake_reader.sh $(ARGS)

$(BIN)/pip:
	@$(or $(PYTHON),false) $(RECENT) || { \
		echo "inkdigit needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python"; \
		exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALLER) --constraint constraints.txt --editable .
	@touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALLER) --constraint constraints.txt --editable ".[$*]"
	@touch .venv/installed $@
