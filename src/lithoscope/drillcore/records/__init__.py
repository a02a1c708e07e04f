"""The frozen records that the steps hand on to each other."""
