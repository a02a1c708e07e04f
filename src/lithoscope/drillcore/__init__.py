"""From a tray photo to a log, one step a file."""
