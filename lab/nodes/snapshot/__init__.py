"""A node's files, services and daemons before and after a play, read without Ansible."""
