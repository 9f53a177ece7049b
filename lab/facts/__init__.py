"""Measured values and what follows from them. Pure: nothing in here reads, runs or prints."""
