"""The command: a thin shell over the jobs."""
