"""The first look at a picture: what sort it is, how good, and its text."""

from veridical.perception.images.decode import Picture
from veridical.perception.scene import Scene, TextLine
from veridical.perception.sources.layout.regions import text_regions
from veridical.perception.sources.plots.read import read_plot
from veridical.perception.sources.quality import flaws, statistics
from veridical.perception.sources.text.ocr import TextReader

_LEGIBLE_HEIGHT_PX = 10
_SURE_IN_POOR_PRINT = 0.99


def observe(picture: Picture, reader: TextReader) -> Scene:
    width, height = picture.size
    if not picture.has_more_frames and (defect := statistics.defect(picture.pixels)):
        return Scene(width=width, height=height, defect=defect)
    is_photo, measured = statistics.is_photo(picture.pixels), flaws.measure(picture.pixels)
    lines, is_all_read = reader.read(picture, is_photo)
    if is_poor := measured.print_loss >= flaws.HALF_LOST:
        lines = tuple(map(_doubted, lines))
    legible = _LEGIBLE_HEIGHT_PX * height / picture.pixels.height
    return Scene(
        width=width,
        height=height,
        is_photo=is_photo,
        quality=measured,
        lines=lines,
        plot=None if is_photo or is_poor else read_plot(picture, lines),
        regions=text_regions(picture, lines, is_photo),
        # In a photo, OCR overlooks much that a VLM reads: slanted, small or ornate text.
        text_complete=bool(lines)
        and is_all_read
        and not (is_photo or picture.has_more_frames or measured.print_loss)
        and all(line.sure and line.box[3] - line.box[1] >= legible for line in lines),
    )


def _doubted(line: TextLine) -> TextLine:
    return line.model_copy(update={"sure": line.sure and line.score >= _SURE_IN_POOR_PRINT})
