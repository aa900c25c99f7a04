"""Faults of an answer that had no image, or nothing in its image, to go by."""

import re

from veridical.guard.report import Finding
from veridical.perception.scene import Defect

_DEFECTS: dict[Defect, str] = {
    "corrupt": "is corrupt, or no image at all",
    "tiny": "has only a few pixels",
    "blank": "is blank",
    "noise": "is only noise",
    "stripes": "is only stripes",
}
_ASKS_ABOUT_DEFECT = re.compile(r"\b(?:blank|empty|noise|corrupt\w*|colou?r)\b", re.IGNORECASE)


def missing_image() -> Finding:
    return Finding(
        kind="missing_image",
        message="The question needs an image, and the request holds none. "
        "Attach the image and ask again.",
    )


def unusable_image(question: str, defect: Defect, image: int) -> Finding | None:
    if _ASKS_ABOUT_DEFECT.search(question):
        return None
    return Finding(
        kind="unusable_image",
        message=f"The image {_DEFECTS[defect]}, so the answer can't have come from it. "
        "Send the image again.",
        image=image,
    )
