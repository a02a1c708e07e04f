"""What a joint's trace tells: its angles, gap and roughness, and a logger's marks beside it."""
