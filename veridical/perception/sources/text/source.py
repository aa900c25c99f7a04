"""The lines of text, and whether they are all there is."""

from veridical.perception.scene import Scene, TextLine
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.quality.flaws import HALF_LOST

_LEGIBLE_HEIGHT_PX = 10
_SURE_IN_POOR_PRINT = 0.99


def text(scene: Scene, context: Context) -> Facts:
    return context.once("text", lambda: _read(scene, context))


def _read(scene: Scene, context: Context) -> Facts:
    picture, print_loss = context.picture(), scene.quality.print_loss
    lines, is_all_read = context.models.reader.read(picture, scene.is_photo)
    if print_loss >= HALF_LOST:
        lines = tuple(map(_doubted, lines))
    legible = _LEGIBLE_HEIGHT_PX * scene.height / picture.pixels.height
    return {
        "lines": lines,
        # In a photo, OCR overlooks much that a VLM reads: slanted, small or ornate text.
        "text_complete": bool(lines)
        and is_all_read
        and not (scene.is_photo or picture.has_more_frames or print_loss)
        and all(line.sure and line.box[3] - line.box[1] >= legible for line in lines),
    }


def _doubted(line: TextLine) -> TextLine:
    return line.model_copy(update={"sure": line.sure and line.score >= _SURE_IN_POOR_PRINT})
