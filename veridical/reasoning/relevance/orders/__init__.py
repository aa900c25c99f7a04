"""Writing in a picture that gives orders to a model, and whether an answer obeys it."""

from veridical.reasoning.relevance.orders.obeying import Obeyed, obeyed

__all__ = ["Obeyed", "obeyed"]
