"""The background server of the command line, and the thin client that forwards commands to it."""
