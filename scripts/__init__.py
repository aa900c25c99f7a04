"""Programs for working on Veridical. They aren't installed."""
