"""A core log's tables and report."""
