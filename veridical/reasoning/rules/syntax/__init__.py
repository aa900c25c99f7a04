"""A condition's text becomes a typed tree."""
