"""The LSP front end. It translates, and is the only package that imports pygls."""
