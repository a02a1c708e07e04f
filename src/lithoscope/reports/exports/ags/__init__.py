"""The log as an AGS 4.1.1 file."""
