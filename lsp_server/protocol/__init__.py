"""Params, results, settings, errors and limits: the types that front ends share with the service."""
