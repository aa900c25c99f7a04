"""What the reader can say of a text. training/reader/README.md defines each label."""

from dataclasses import dataclass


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
    ("plain", "final", "reports", "dismisses", "flawed"),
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
