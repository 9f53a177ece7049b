"""The lesson's proofs, applied to the user's own playbook."""
