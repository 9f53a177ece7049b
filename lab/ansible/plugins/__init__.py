"""All that runs inside Ansible's own process."""
