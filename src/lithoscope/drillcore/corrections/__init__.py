"""What a reviewer changed, and the edits that change it."""
