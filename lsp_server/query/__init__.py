"""Which text a search matches: the query language and the resolved request."""
