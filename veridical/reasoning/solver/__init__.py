"""Decides formulas against facts. Z3 is imported here alone."""
