"""Scenarios: their format, loading, running and judging."""
