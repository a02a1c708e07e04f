"""A core log as AGS4, LAS and PDF."""
