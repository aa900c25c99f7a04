"""Binds the values in a chart, a table, a screen or a receipt to their labels."""
