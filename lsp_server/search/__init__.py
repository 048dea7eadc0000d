"""Searching: a request becomes one Query, backends nominate candidates, and one matcher makes every hit."""
