"""Decides what a value comes to, once it is bound: by a second look, and by the sums."""
