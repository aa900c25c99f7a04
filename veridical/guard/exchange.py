"""A request, and the calls that follow from it, as the guard sees them in any API."""

import base64
import binascii
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from veridical._json import Json
from veridical.perception import pdf
from veridical.reasoning.languages.words import words
from veridical.reasoning.reader.tagger import NO_READER, Reader
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.stems import content

_MANNERS = content(" ".join(words("manners")))


@dataclass(frozen=True)
class Attachment:
    data: bytes | None
    """An image or a PDF. None when it is opaque: the model may see it, and we can't."""
    turn: int = 0
    """How many user turns came after its own."""
    from_tool: bool = False
    url: str | None = None
    """Where the upstream will fetch it from."""

    @property
    def is_pdf(self) -> bool:
        return pdf.is_pdf(self.data)


@dataclass(frozen=True)
class Conversation:
    question: str
    """The newest user turn."""
    attachments: tuple[Attachment, ...] = ()
    """In request order."""
    context: tuple[str, ...] = ()
    """The text of the earlier turns."""
    instructions: str = ""
    """The system prompt."""
    results: tuple[str, ...] = ()
    """The text of the tool results that came since the question."""
    ignored_field: str | None = None
    """Where the newest turn has an image that this API never shows to the model."""
    other_text: str = ""
    """Whatever else counts as input tokens, such as the tools' definitions."""
    image_required: bool = False
    can_requery: bool = False
    """False when asking again has side effects, or no one answer to replace."""
    schema: Json | None = None
    """The JSON Schema that the reply must fit. Empty where any JSON will do."""
    tools: Mapping[str, Json] = field(default_factory=dict)
    """The JSON Schema of each tool's arguments, by its name."""
    has_tools: bool = False
    """A tool may fetch an image that the request lacks."""
    has_files: bool = False
    """A hosted tool starts out with files, and one may be an image."""
    expects_usage: bool = True
    """False where the API counts tokens only on request, and the caller didn't ask."""
    prefill: str = ""
    """The first words of the answer, which the caller wrote and the reply continues."""
    reader: Reader = field(default=NO_READER, compare=False, repr=False)
    """The engine puts in its own."""

    @cached_property
    def asked(self) -> Question:
        has_brief = self.schema or self.context or self.results or self.has_more_than_manners
        asked = self.question, self.instructions, self.schema, bool(has_brief), self.reader
        return Question(*asked, self.tools, (*self.context, *self.results))

    @property
    def has_more_than_manners(self) -> bool:
        """Of the system prompt."""
        return bool(content(self.instructions) - _MANNERS)

    def in_full(self, answer: Answer) -> Answer:
        """With what only the request tells of it. Some servers repeat a prefill, or start anew."""
        first = answer.text[:1]
        is_new = self.prefill[-1:].isalnum() and (first.isupper() or first.isdigit())
        is_rest = first and not (is_new or answer.text.startswith(self.prefill.strip()))
        return replace(
            answer,
            text=self.prefill + answer.text if is_rest else answer.text,
            used_hosted_tools=answer.used_hosted_tools or self.has_files,
            question=self.asked,
        )


@dataclass(frozen=True)
class Requery:
    """The same request again, with these changes."""

    images: Mapping[int, bytes] = field(default_factory=dict)
    """Replacements, by the attachment's index."""
    hint: str = ""
    """To follow the question."""
    crop: bytes | None = None
    """A further image, to go with the hint."""
    preface: str = ""
    """To go before the question: small models overlook evidence that comes after it."""
    is_aside: bool = False
    """Its reply is for us alone, so it must have room, and needn't fit the caller's schema."""


@dataclass(frozen=True)
class Probe:
    """A question of our own, for the model that a request names."""

    prompt: str
    images: tuple[bytes, ...] = ()
    from_tool: bool = False
    is_greedy: bool = True
    """False for a model that refuses a temperature."""
    has_room: bool = False
    """For a model that thinks before it answers. One that isn't greedy always has it."""

    @property
    def max_tokens(self) -> int:
        return 16 if self.is_greedy and not self.has_room else 1024


_OPAQUE_TYPES = ("image/svg", "video/", "audio/", "text/")
_SUBTYPES = {b"\x89PN": "png", b"GIF": "gif", b"RIF": "webp"}
_IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_STANDARD_ALPHABET = bytes.maketrans(b"-_", b"+/")


def read_data_url(url: str) -> bytes | None:
    """The bytes of an inline image or PDF: empty for a broken image, None for anything else."""
    header, _, payload = url.lstrip().partition(",")
    header = header[:200].lower()
    if not header.startswith("data:") or header[5:].startswith(_OPAQUE_TYPES):
        return None
    try:
        # Upstreams differ on the alphabet, line breaks and padding, so we take them all.
        data = base64.b64decode(payload.encode().translate(_STANDARD_ALPHABET) + b"==")
    except (binascii.Error, UnicodeError):
        data = b""
    return None if header[5:].startswith("application/pdf") and not pdf.is_pdf(data) else data


def read_file(given: object) -> bytes | None:
    """From a data URL or bare base64, in a place that takes any file. None unless it is a PDF, or
    is said or seen to be an image: a spreadsheet is no corrupt picture."""
    if not isinstance(given, str) or given.startswith(("http://", "https://")):
        return None
    header = given.lstrip()[:20].lower()
    data = read_data_url(given if header.startswith("data:") else f"data:,{given}")
    is_image = header.startswith("data:image/") or (data or b"").startswith(_IMAGE_STARTS)
    return data if is_image or pdf.is_pdf(data) else None


def data_url(image: bytes) -> str:
    subtype = _SUBTYPES.get(image[:3], "jpeg")
    return f"data:image/{subtype};base64,{base64.b64encode(image).decode()}"
