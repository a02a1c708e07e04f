"""Giving core its lengths and its depths."""
