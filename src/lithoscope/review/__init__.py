"""The local page on which a log or a classification is checked and corrected."""
