"""The picture's size, what sort it is, and what is wrong with it."""

from veridical.perception.images.decode import UnreadableImageError
from veridical.perception.scene import Scene
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.genres import embedding
from veridical.perception.sources.quality import flaws, statistics


def quality(scene: Scene, context: Context) -> Facts:
    return context.once("quality", lambda: _measured(context))


def clarity(scene: Scene, context: Context) -> Facts:
    matcher = context.models.matcher
    if not (context.needs.clarity and matcher):
        return {}
    logits = matcher.logits(embedding(context, matcher), "clarity")
    return {"quality": flaws.with_veil(scene.quality, logits)}


def is_colourful(context: Context) -> bool:
    return context.once("colourful", lambda: statistics.is_colourful(context.picture().pixels))


def _measured(context: Context) -> Facts:
    try:
        picture = context.picture()
    except UnreadableImageError as error:
        return {"defect": error.defect}
    pixels = picture.pixels
    size: Facts = {"width": picture.size[0], "height": picture.size[1]}
    if not picture.has_more_frames and (defect := statistics.defect(pixels)):
        return size | {"defect": defect}
    return size | {"is_photo": statistics.is_photo(pixels), "quality": flaws.measure(pixels)}
