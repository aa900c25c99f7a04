"""Sentences and training for the models that tell an order in a picture, and an obeying answer."""
