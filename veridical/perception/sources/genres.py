"""What sort of picture it is: an X-ray, a map, a chart."""

import numpy as np

from veridical.perception.models.matcher import Matcher
from veridical.perception.scene import Scene
from veridical.perception.sources.base import Context, Facts


def genres(scene: Scene, context: Context) -> Facts:
    matcher = context.models.matcher
    if not (context.needs.genres and matcher):
        return {}
    return {"genres": matcher.shares(embedding(context, matcher), "genres")}


def embedding(context: Context, matcher: Matcher) -> np.ndarray:
    """Of the whole picture."""
    return context.once("embedding", lambda: matcher.embed(context.picture().pixels))
