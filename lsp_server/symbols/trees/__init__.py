"""Everything that uses tree-sitter. Parsers can crash or hang, so only workers import it."""
