"""Judging a playbook: a trial records runs, and claims and diagnosis are functions over them."""
