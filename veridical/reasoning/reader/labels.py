"""What the reader can say of a text. training/reader/README.md defines each label."""

from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Mode:
    """A sort of text. Each has its own heads on the one encoder."""

    name: str
    classes: tuple[str, ...]
    """A text is of exactly one."""
    flags: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    """Of its words."""
    owners: tuple[str, ...] = ()
    """The roles that other marks are tied to."""


BREAK = "\x1e"
"""Parts a request from its answer. The encoder takes it for the end of a text."""
LANGUAGES = ("en", "de", "es", "fr", "pt", "it", "zh", "ja", "other")
NUMBERS = ("n", "about", "least", "over", "most", "under")
SIDES = ("left", "right", "top", "bottom")
SUMS = ("total", "subtotal", "paid", "change")
RANKS = ("max", "min", "higher", "lower")
OPERATIONS = ("sum", "diff", "ratio", "mean", "calc")
_SHARED = (
    *("pic", "few", "colour", "bigger", "smaller", "other", "quote", "label", "date", "nth"),
    *NUMBERS,
    *SIDES,
    *SUMS,
    *RANKS,
    *OPERATIONS,
)

QUESTION = Mode(
    "Q",
    (
        *("exists", "yesno", "count", "colour", "side", "text", "value", "which", "kind", "place"),
        *("fact", "describe", "extract", "act", "invent", "several", "none"),
    ),
    ("writing", "attached", "flaw", "inset", "earlier"),
    ("thing", "only", "or", *_SHARED),
    ("thing",),
)
ANSWER = Mode(
    "A",
    ("sees", "general", "admits", "declines", "manners"),
    ("plain", "final", "reports", "dismisses", "flawed", "caveat"),
    ("there", "all", "none", "yes", "no", "back", "when", *_SHARED),
    ("there", "all", "none", "label", "date", *SUMS),
)
EXCHANGE = Mode("P", ("mirage", "admits", "fine"))

WAYS = ("left", "right", "up", "down")
POSITIONS = ("first", "second", "third", "last")
RELATIONS = (
    *("same", "differs", "change", "vague", "more", "fewer", "equal"),
    *("added", "removed", "lacks", "only", "moved", "recoloured", "camera", "zoomin", "zoomout"),
    *("sharper", "blurrier", "brighter", "darker", "noisier", "cleaner"),
)
COMPARISON = Mode(
    "C",
    ("whether", "which", "what", "open", "single", "states", "bare", "heading", "idle"),
    ("both", "plain", "but", "exact", "looks", "turned"),
    (
        *("pics", "thing", "items", "colour", "where", "nothing", "pixel"),
        *POSITIONS,
        *WAYS,
        *RELATIONS,
    ),
    RELATIONS,
)

MODES = {mode.name: mode for mode in (QUESTION, ANSWER, EXCHANGE, COMPARISON)}

LINK_WIDTH = 32


def _columns() -> dict[tuple[str, str], slice]:
    """A label of a whole text has three scores a token: their greatest, least and mean add up."""
    widths = {("", "languages"): 3 * len(LANGUAGES)}
    for name, mode in MODES.items():
        widths[name, "classes"] = 3 * len(mode.classes)
        widths[name, "flags"] = 3 * len(mode.flags)
        widths[name, "roles"] = 1 + len(mode.roles)
        widths[name, "links"] = 2 * LINK_WIDTH * bool(mode.owners)
    ends = list(accumulate(widths.values()))
    return {key: slice(end - widths[key], end) for key, end in zip(widths, ends, strict=True)}


COLUMNS = _columns()
"""Of the network's output, by mode and head."""
