"""From photomicrographs to a rock name for each slide."""
