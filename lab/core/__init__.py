"""What every other folder stands on: errors, files, processes, messages and the terminal."""
