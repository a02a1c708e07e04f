"""Point counts of thin sections, in which a model maps the field and the named points correct the map."""
