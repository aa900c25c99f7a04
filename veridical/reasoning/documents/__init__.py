"""Holds what an answer copies from a document to the pages themselves."""
