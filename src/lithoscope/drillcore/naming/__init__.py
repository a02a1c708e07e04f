"""Which hole, box and depths a photo shows, from its name or from a table."""
