"""Aligns a transcript with its pages, and finds what it changes, adds, repeats or skips."""
