"""An answer, as rules read it."""
