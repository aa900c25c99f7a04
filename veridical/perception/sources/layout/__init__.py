"""Blocks of text, and what was laid over a picture."""
