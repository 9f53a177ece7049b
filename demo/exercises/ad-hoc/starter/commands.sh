# Write one ansible command on each line.
