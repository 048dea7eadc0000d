"""Definitions: which languages have them, how they are extracted, stored and matched by name."""
