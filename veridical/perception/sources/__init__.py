"""Each source finds one kind of fact in a picture. `base.py` has the shape that they share."""
