"""Fits the weights that tell a note from a picture's own text."""
