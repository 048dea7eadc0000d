# Every target sets up what it needs: Python packages in .venv, other programs from conda-forge in .tools.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH):$(CURDIR)/.tools/ripgrep/bin

.PHONY: demo test lint bench test-package test-editors ripgrep

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q lsp_server
	touch $@

# `.tools/NAME/bin` holds the programs of conda-forge's package NAME.
.tools/%/bin:
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools/$* --channel conda-forge $*

# The tests run every search under each scanner.
ripgrep:
	@command -v rg >/dev/null \
		|| { command -v micromamba >/dev/null && $(MAKE) .tools/ripgrep/bin; } \
		|| { apt-get update && apt-get install --yes ripgrep; } \
		|| { echo 'The tests need ripgrep: install it, then run this again.'; exit 1; }

demo: .venv/ready
	$(BIN)/codesearch update
	$(BIN)/codesearch search --max-hits 10 --query 'select_candidates lang:python'

test: .venv/ready ripgrep
	$(BIN)/pytest --numprocesses 2

lint: .venv/ready lint-vscode lint-nvim
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	for platform in linux darwin win32; do $(BIN)/mypy --platform $$platform || exit 1; done
	$(BIN)/lint-imports

test-package: .venv/ready | .tools/uv/bin
	PATH="$$PATH:$(CURDIR)/.tools/uv/bin" $(BIN)/pytest tests/packaging

test-editors: test-nvim test-vscode

# `make bench SUITES='search symbols'` runs only those. An installed copy has its bytecode, so ours gets it too.
bench: .venv/ready
	$(BIN)/python -m compileall -q lsp_server
	$(BIN)/python -m benchmarks $(SUITES)

include vscode-client/targets.mk nvim-client/targets.mk
