"""The user's own rules: read from a file, typed, and decided for one answer."""
