"""The tables and reports of thin sections."""
