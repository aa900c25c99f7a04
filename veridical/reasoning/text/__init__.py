"""Reads a request into a `Question`, and a reply into an `Answer`."""
