"""Everything that changes over time: roots, open documents, watching and background work."""
