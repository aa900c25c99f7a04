"""The user's own rules: read from a file, typed, compiled to Z3, and decided for one answer."""
