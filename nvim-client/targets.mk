# Included by the top Makefile. `make test-nvim NVIM_PROGRAM=/path/to/nvim` tests another Neovim.
NVIM_PROGRAM ?= $(CURDIR)/.tools/nvim/bin/nvim

.PHONY: lint-nvim test-nvim

lint-nvim: .tools/stylua/bin
	.tools/stylua/bin/stylua --check nvim-client

test-nvim: .venv/ready .tools/nvim/bin
	NVIM_PROGRAM='$(NVIM_PROGRAM)' $(BIN)/pytest tests/editors/nvim --numprocesses 2
