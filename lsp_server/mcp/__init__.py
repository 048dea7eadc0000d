"""The MCP front end, for coding agents. It translates, and holds no searching logic."""
