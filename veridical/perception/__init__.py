"""Pixels become a `Scene`."""
