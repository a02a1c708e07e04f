"""The tables that users give with their core photos, and how each is read."""
