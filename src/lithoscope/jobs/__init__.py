"""Whole jobs, from a user's files to a folder of results."""
