"""Markdown lessons whose numbers the lab writes and verifies."""
