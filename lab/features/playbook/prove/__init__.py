"""`lab prove`: four claims about a playbook, on one temporary stand."""
