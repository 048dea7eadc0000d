"""Runs a plan: selects candidates, splits them into jobs, and schedules the jobs."""
