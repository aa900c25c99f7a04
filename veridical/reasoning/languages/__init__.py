"""The words that no model or library supplies: a data file for each language."""
