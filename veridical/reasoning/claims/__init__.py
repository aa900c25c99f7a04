"""The kinds of claim, a file each. `kinds.py` lists them, and `verify.py` runs them."""
