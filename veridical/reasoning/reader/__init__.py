"""The learned reader: what a request asks, and what the words of an answer state."""
