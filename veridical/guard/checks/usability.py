"""Whether an answer reads something into an image that has nothing to give."""

import re

from veridical.guard.checks.result import CannotCheck
from veridical.guard.report import Finding
from veridical.perception.scene import Defect, Scene
from veridical.reasoning.gate.heads import Encode
from veridical.reasoning.gate.need import image_need
from veridical.reasoning.gate.presumed import Presumption, mismatch
from veridical.reasoning.gate.stance import read_stance
from veridical.reasoning.text import stems
from veridical.reasoning.text.language import is_foreign

_DEFECTS: dict[Defect, str] = {
    "corrupt": "is corrupt, or no image at all",
    "tiny": "has only a few pixels",
    "blank": "is blank",
    "noise": "is only noise",
    "stripes": "is only stripes",
}
_COLOURS = "white|black|gr[ae]y|red|green|blue|yellow|orange|purple|pink|brown|dark|light"
_IT = r"(?:image|picture|photo|page|screen|screenshot|scan|frame|canvas|sheet|file|swatch|square)"
_ABOUT_THE_DEFECT = re.compile(
    r"\b(?:blank|noise|noisy|static|corrupt\w*|stripe[sd]?|pattern|barcode|hex|rgb|resolution|pixels?)\b"
    rf"|\b{_IT} (?:\w+ )?(?:empty|broken|damaged|valid|usable|readable|{_COLOURS})\b"
    rf"|\b(?:colou?r|shade)s? (?:is|are|of|fills) (?:(?:this|it|that|these)\W*$|(?:the|this) "
    rf"(?:\w+ )?(?:{_IT}|background))|\b(?:this|which|what|the) (?:colou?r|shade)\W*$"
    r"|\bis there (?:anything|any (?:text|content|writing))\b",
    re.MULTILINE,
)
_NOTICED = re.compile(
    r"\b(?:blank|noise|noisy|static|corrupt\w*|unreadable|featureless|pixelated|too small"
    r"|(?:single|one|few|random|colou?red|colou?rful) pixels?|stripes|striped"
    r"|(?:vertical|horizontal|parallel) (?:lines|bars|bands)"
    rf"|(?:solid|plain|uniform|completely|entirely|totally|pure|all|just|only) "
    rf"(?:an? )?(?:{_COLOURS}|empty|colou?r)"
    rf"|{_IT} (?:is|appears|seems|looks)(?: to be)? (?:empty|{_COLOURS})\W*$"
    rf"|(?:an? )(?:empty|{_COLOURS}) (?:{_IT}|rectangle)|nothing (?:visible|to see|is|in|on))\b"
)
# An image came with the question, so it takes little to think that it is about that image.
_ABOUT_THE_IMAGE = 0.1
_SEES = 0.4


def defective(
    question: str, answer: str, defect: Defect, image: int, encode: Encode
) -> Finding | None:
    if defect == "opaque":
        raise CannotCheck(
            "opaque_image", "The guard can't decode the image, so its pixels weren't checked."
        )
    if _ABOUT_THE_DEFECT.search(question.lower()) or _NOTICED.search(answer.lower()):
        return None
    if is_foreign(answer):
        return None
    stance = read_stance(answer, encode)
    if not stance.claims_to_see(_SEES):
        return None
    need = image_need(question, encode)
    has_subject = len(stems.content(question)) > 1
    if has_subject and not (stance.refers or need.points or need.probability >= _ABOUT_THE_IMAGE):
        return None
    return Finding(
        kind="unusable_image",
        strength="sure",
        message=f"The image {_DEFECTS[defect]}, so the answer can't have come from it. "
        "Send the image again.",
        image=image,
    )


def mismatched(presumed: Presumption, answer: str, scene: Scene, image: int) -> Finding | None:
    if (genre := mismatch(presumed, scene, answer)) is None:
        return None
    return Finding(
        kind="unusable_image",
        strength="sure",
        message=f'The question speaks of "{presumed.words}", but the image looks like {genre}. '
        "Check that the right image was attached.",
        image=image,
    )
