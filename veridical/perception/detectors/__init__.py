"""The kinds of detector, one a file. `detector.open_detector` picks among them."""
