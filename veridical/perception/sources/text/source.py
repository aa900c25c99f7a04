"""The lines of text, and whether they are all there is."""

from veridical.perception.images.decode import Picture
from veridical.perception.scene import Scene, TextLine
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.quality.flaws import HALF_LOST

_LEGIBLE_HEIGHT_PX = 10
_SURE_IN_POOR_PRINT = 0.99


def text(scene: Scene, context: Context) -> Facts:
    return context.once("text", lambda: _read(scene, context))


def _read(scene: Scene, context: Context) -> Facts:
    lines, is_all = read_text(context.picture(), context, scene.is_photo, scene.quality.print_loss)
    return {"lines": lines, "text_complete": is_all and bool(lines)}


def read_text(
    picture: Picture, context: Context, is_photo: bool, print_loss: float
) -> tuple[tuple[TextLine, ...], bool]:
    """Also whether that is all the text there is."""

    def weighed(line: TextLine) -> TextLine:
        return _doubted(line) if print_loss >= HALF_LOST else line

    read, is_all_read = context.models.reader.read(
        picture, is_photo, on_line=lambda line: context.progress.add(weighed(line))
    )
    lines = tuple(map(weighed, read))
    legible = _LEGIBLE_HEIGHT_PX * picture.size[1] / picture.pixels.height
    # In a photo, OCR overlooks much that a VLM reads: slanted, small or ornate text.
    return lines, (
        is_all_read
        and not (is_photo or picture.has_more_frames or print_loss)
        and all(line.sure and line.box[3] - line.box[1] >= legible for line in lines)
    )


def _doubted(line: TextLine) -> TextLine:
    return line.model_copy(update={"sure": line.sure and line.score >= _SURE_IN_POOR_PRINT})
