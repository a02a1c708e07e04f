# These scripts are for the released version, and only say how its fixtures were made.
collect_ignore_glob = ["make_*.py"]
