"""Shapes and numerals, on request."""

from veridical.perception.scene import Scene
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.symbols.read import read_symbols


def symbols(scene: Scene, context: Context) -> Facts:
    if not context.needs.symbols:
        return {}
    recognise = context.models.reader.recognise
    found = context.once("symbols", lambda: read_symbols(context.picture(), scene.lines, recognise))
    return {"symbols": found}
