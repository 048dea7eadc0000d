"""Worker processes: they use the other cores, and can be killed when a job will not end."""
