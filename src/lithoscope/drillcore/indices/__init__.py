"""Soundness, intervals and their indices."""
