"""The command-line front end. It translates, and holds no searching logic."""
