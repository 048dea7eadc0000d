"""Relevance order: the score of a hit, the passes that find the best hits, and fuzzy matching of paths."""
