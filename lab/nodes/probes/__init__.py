"""Probes: commands that read one property of a host."""
