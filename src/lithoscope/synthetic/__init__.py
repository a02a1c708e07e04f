"""Rendered core whose joints are known exactly, for the demo and for training."""
