"""Which hole, box and depths a photo shows."""
