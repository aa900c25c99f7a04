"""An enlarged view of where a fault is, and the words that go with it."""

from collections.abc import Mapping, Sequence

from PIL import Image, ImageOps

from veridical.guard.checks.result import Fault
from veridical.guard.exchange import Conversation
from veridical.perception import pdf
from veridical.perception.boxes import area, around, grown
from veridical.perception.images.decode import Picture, UnreadableImageError, decode, encode
from veridical.perception.scene import Box

_MAX_SHARE = 0.5
_SQUARE_PX, _PRINT_PX = 448, 1024
# A crop of nothing but what the guard read would tell its value as plainly as words.
_LEAST_MARGIN_OF_A_DOUBT = 0.12
# A value means little without its label, its row and its column's heading.
_ACROSS_A_PAGE, _DOWN_A_PAGE = 0.45, 0.1


def view_of(
    faults: Sequence[Fault],
    is_copied: bool,
    conversation: Conversation,
    erased: Mapping[int, bytes],
) -> tuple[bytes, str] | None:
    """Of the first fault. None unless its place is small enough to gain by it."""
    finding = faults[0].finding
    if (at := finding.image) is None:
        return None
    data = erased.get(at) or conversation.attachments[at].data or b""
    page = (finding.page or 1) if pdf.is_pdf(data) else None
    try:
        picture = pdf.render(data, page) if page else decode(data)
    except UnreadableImageError:
        return None
    crop = _print(picture, faults) if is_copied or page else _thing(picture, faults[0])
    return (encode(crop, lossless=False), _caption(conversation, at, page)) if crop else None


def _thing(picture: Picture, fault: Fault) -> Image.Image | None:
    pixels, box = picture.pixels, picture.to_reduced(around(fault.finding.boxes))
    margin = max(box[2] - box[0], box[3] - box[1], 64) // 3
    if not fault.is_sure:
        margin = max(margin, round(_LEAST_MARGIN_OF_A_DOUBT * max(pixels.size)))
    if not _is_small(box := grown(box, margin, pixels.size), pixels):
        return None
    return ImageOps.pad(pixels.crop(box), (_SQUARE_PX, _SQUARE_PX), color="white")


def _print(picture: Picture, faults: Sequence[Fault]) -> Image.Image | None:
    """A band of the page, with as many of its other faults as fit in."""
    pixels, first = picture.pixels, faults[0].finding
    across, down = round(_ACROSS_A_PAGE * pixels.width), round(_DOWN_A_PAGE * pixels.height)
    band: Box | None = None
    for finding in (fault.finding for fault in faults):
        if (finding.image, finding.page) == (first.image, first.page):
            x1, y1, x2, y2 = picture.to_reduced(around(finding.boxes))
            own = grown((x1 - across, y1 - down, x2 + across, y2 + down), 0, pixels.size)
            if _is_small(wider := around([band or own, own]), pixels):
                band = wider
    return ImageOps.contain(pixels.crop(band), (_PRINT_PX, _PRINT_PX)) if band else None


def _is_small(box: Box, pixels: Image.Image) -> bool:
    return 0 < area(box) <= _MAX_SHARE * pixels.width * pixels.height


def _caption(conversation: Conversation, at: int, page: int | None) -> str:
    """The crop goes with the question, and a tool's image comes after that."""
    attachments = conversation.attachments
    alike = [n for n, each in enumerate(attachments) if each.is_pdf == bool(page)]
    kind = "PDF" if page else "image"
    if len(alike) > 1:
        source = f"{kind} {alike.index(at) + 1} of the {len(alike)} that you were given"
    elif attachments[at].from_tool:
        source = f"the tool's {kind}"
    else:
        source = "the PDF" if page else "the first"
    crop = "The last image" + " of this message" * any(each.from_tool for each in attachments)
    where = f"page {page} of {source}" if page else source
    return f"({crop} is an enlarged part of {where}, and shows nothing more.)"
