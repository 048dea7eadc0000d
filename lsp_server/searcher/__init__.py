"""Runs one job through reader, prefilter and matcher into a sink. It knows nothing of roots or ranking."""
