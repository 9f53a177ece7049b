"""Running Ansible, and reading what it did from its events."""
