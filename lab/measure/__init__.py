"""Reading nodes and running Ansible on them. Nothing in here sees an expectation."""
