"""Training the core models: the row finder, BATNet-Lite, and the heads on the backbone."""
