"""Putting text and lines on a PDF, and scanning it."""
