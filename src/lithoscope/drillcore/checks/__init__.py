"""What contradicts itself, and what needs a look."""
