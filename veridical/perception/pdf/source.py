"""The size and the text of a page: its own, and on request what OCR reads in the rest."""

import re

from veridical.perception.pdf.layers import Layer, layer
from veridical.perception.pdf.pages import UnreadablePdfError, render
from veridical.perception.scene import Quality, Scene
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.quality import flaws
from veridical.perception.sources.text.source import read_text
from veridical.perception.sources.ticks import ticks, typed_ticks

# Wingdings has its empty box in the place of the first.
_MAY_BE_A_BOX = re.compile(r"[¨\u2200-\u2bff]")


def page(scene: Scene, context: Context) -> Facts:
    number = context.needs.page
    try:
        own = _layer(context)
    except UnreadablePdfError as error:
        return {"page": number, "defect": "opaque", "cause": str(error)}
    return {
        "width": own.size[0],
        "height": own.size[1],
        "page": number,
        "page_count": own.page_count,
        "defect": "blank" if own.is_blank and own.page_count == 1 else None,
        "lines": own.lines,
        "awaits_ocr": own.has_more,
        "text_complete": own.is_whole and not own.has_more and bool(own.lines or own.is_blank),
    }


def rest(scene: Scene, context: Context) -> Facts:
    if not (scene.awaits_ocr and context.needs.ocr):
        return {}
    return context.once("rest", lambda: _with_the_rest(_layer(context), context))


def page_ticks(scene: Scene, context: Context) -> Facts:
    """To search the pixels takes ten times as long as to read the page."""
    if not context.needs.ticks:
        return {}
    if _layer(context).has_squares or any(_MAY_BE_A_BOX.search(each.text) for each in scene.lines):
        return ticks(scene, context)
    return {"ticks": typed_ticks(scene.lines)}


def _layer(context: Context) -> Layer:
    return context.once("layer", lambda: layer(context.data, context.needs.page))


def _with_the_rest(own: Layer, context: Context) -> Facts:
    number = context.needs.page
    picture = render(context.data, number, without_text=True) if own.lines else context.picture()
    quality = flaws.measure(picture.pixels)
    read, is_complete = read_text(picture, context, is_photo=False, print_loss=quality.print_loss)
    lines = sorted((*own.lines, *read), key=lambda line: line.box[1]) if own.lines else read
    return {
        "lines": tuple(lines),
        "quality": quality if not own.lines else Quality(),
        "awaits_ocr": False,
        "text_complete": own.is_whole and is_complete and bool(lines),
    }
