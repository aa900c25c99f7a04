"""Finds where on the pages each value of an answer belongs."""
