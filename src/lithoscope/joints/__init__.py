"""Joints in any rock image: labelled examples, tracing with a model, scores and pictures."""
