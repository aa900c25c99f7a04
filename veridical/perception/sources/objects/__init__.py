"""The things in a picture."""
