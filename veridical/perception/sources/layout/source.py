"""The blocks of text, and on request the pictures that were pasted on."""

from veridical.perception.scene import Scene
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.layout.insets import inset_regions
from veridical.perception.sources.layout.regions import text_regions


def regions(scene: Scene, context: Context) -> Facts:
    found = context.once(
        "regions", lambda: text_regions(context.picture(), scene.lines, scene.is_photo)
    )
    return {"regions": found}


def insets(scene: Scene, context: Context) -> Facts:
    if not context.needs.insets:
        return {}
    found = context.once(
        "insets", lambda: tuple(inset_regions(context.picture(), scene, context.models.matcher))
    )
    return {"regions": scene.regions + found}
