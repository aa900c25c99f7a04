"""Shows the same places of two images side by side, enlarged."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from veridical.perception.boxes import grown
from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box

_TILE_PX = 336
_TITLE_PX = 36
_GAP_PX = 8
_MAX_ROWS = 3
_LEAST_MARGIN_PX = 20


def montage(pictures: tuple[Picture, Picture], places: Sequence[tuple[Box, Box]]) -> Image.Image:
    """A row for each of the first few places, which have a full-size box in each image."""
    places, step = places[:_MAX_ROWS], _TILE_PX + _GAP_PX
    sheet = Image.new("RGB", (2 * step - _GAP_PX, _TITLE_PX + len(places) * step), "white")
    for column, (picture, title) in enumerate(zip(pictures, ("first", "second"), strict=True)):
        middle = column * step + _TILE_PX / 2, _TITLE_PX / 2
        face = ImageFont.load_default(24)
        ImageDraw.Draw(sheet).text(middle, f"{title} image", "black", face, "mm")
        for row, boxes in enumerate(places):
            x1, y1, x2, y2 = box = picture.to_reduced(boxes[column])
            margin = max(_LEAST_MARGIN_PX, max(x2 - x1, y2 - y1) // 2)
            crop = picture.pixels.crop(grown(box, margin, picture.pixels.size))
            scale = _TILE_PX / max(crop.size)
            crop = crop.resize((max(1, int(crop.width * scale)), max(1, int(crop.height * scale))))
            tile = ImageOps.pad(crop, (_TILE_PX, _TILE_PX), color="white")
            sheet.paste(tile, (column * step, _TITLE_PX + row * step))
    return sheet
