"""Claims that compare two images: reading them, and deciding them against a `Comparison`."""
