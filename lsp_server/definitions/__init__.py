"""Symbol lookup, from stored pages and by parsing on demand."""
