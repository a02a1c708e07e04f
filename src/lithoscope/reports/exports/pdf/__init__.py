"""The log as it is issued: a cover, and for each hole its sheets, schedules and plates."""
