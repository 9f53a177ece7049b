"""The manual changes that a playbook is expected to repair."""
