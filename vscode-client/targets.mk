# Included by the top Makefile, so paths start at the repository's top.
.PHONY: vsix lint-vscode test-vscode chromium

NPM := npm --prefix vscode-client

vscode-client/node_modules/.package-lock.json: vscode-client/package-lock.json
	$(NPM) ci --no-audit --no-fund

vsix: .venv/ready vscode-client/node_modules/.package-lock.json
	rm -rf vscode-client/dist
	$(BIN)/python -m build --wheel --outdir vscode-client/dist
	mkdir -p dist
	$(NPM) run package -- --out ../dist/codesearch-lsp.vsix

lint-vscode: vscode-client/node_modules/.package-lock.json
	$(NPM) run lint

chromium:
	command -v chromium || { apt-get update && apt-get install --yes --no-install-recommends chromium; }

test-vscode: vsix chromium | .tools/code-server/bin .tools/uv/bin
	$(BIN)/pytest tests/editors/vscode
