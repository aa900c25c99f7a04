"""The checks, a file each. `engine.py` lists them in the order in which they run."""
