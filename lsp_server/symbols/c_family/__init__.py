"""Reduces C and C++ to declarations that the grammars parse without a preprocessor."""
