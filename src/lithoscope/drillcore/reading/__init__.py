"""From pixels to rows, pieces and traces: the only part of a log that runs a network."""
