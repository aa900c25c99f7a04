"""The things in a picture, and their colours."""
