"""A file for each kind of document. Each layout is made of independent choices."""
