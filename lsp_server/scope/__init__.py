"""Which files a search reads, and in which order."""
