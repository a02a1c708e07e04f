"""Training joint segmenters on labelled images."""
