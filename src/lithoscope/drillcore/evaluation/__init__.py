"""How far a log lies from labels, or from a person's log."""
