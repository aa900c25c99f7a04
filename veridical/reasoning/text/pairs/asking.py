"""What a question about two images asks, and what the reader's marks of a comparison mean."""

from dataclasses import dataclass, replace

from veridical.perception.sources.pairs.data import Event, Quality
from veridical.reasoning.languages.nouns import colour_of, kind_of
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark, Tagged
from veridical.reasoning.text.numbers import ordinal_in
from veridical.reasoning.text.pairs import forms
from veridical.reasoning.text.pairs.forms import SOMETHING_DIFFERS, Happened, Said

SAMENESS = ("same", "differs")
EVENTS = ("added", "removed", "lacks", "only", "moved", "recoloured")
QUALITIES: dict[str, tuple[Quality, bool]] = {
    "sharper": ("sharper", False),
    "blurrier": ("sharper", True),
    "brighter": ("brighter", False),
    "darker": ("brighter", True),
    "noisier": ("noisier", False),
    "cleaner": ("noisier", True),
}
"""The quality, and whether the role gives its image less of it."""
DOUBT = 0.2
"""A flag that only weakens a claim counts from this chance."""
_SURE, _NAMED = 0.85, 0.7
_POSITIONS = {"first": 0, "second": 1, "last": -1}
_IMAGES = {"first": 0, "left": 0, "up": 0, "second": 1, "last": 1, "right": 1, "down": 1}


def meaning(text: Tagged, mark: Mark, reply: Tagged | None = None) -> Said:
    """Of one relation. A bare `reply` gives the image, the way or the colour that was asked for."""
    tied = [*text.tied_to(mark, *labels.COMPARISON.roles), *(reply.marks if reply else ())]
    naming = tuple(_IMAGES) if text.kind == "which" else ("first", "second", "last")
    images = {_IMAGES[each.role] for each in tied if each.role in naming}
    # Which thing an event befell is never checked, so a doubt about that word changes nothing.
    spare = ("pics", "thing", "items") if mark.role in EVENTS else ("pics",)
    unsure = {m.role for m in (mark, *tied) if m.chance < _SURE and m.role not in spare}
    # Without its way or its colour, an event is still said to have happened.
    details = {*labels.WAYS, "colour"} - {*naming} if mark.role in EVENTS else set()
    if len(images) > 1 or unsure - details:
        return Said()
    role, image = mark.role, min(images, default=None)
    tied = [replace(m, text="") if m.role in unsure else m for m in tied]
    ways = tuple({m.role: 0 for m in tied if m.role in {*labels.WAYS} - {*naming, *unsure}})
    ways = () if image == 0 or any(forms.OPPOSITE[way] in ways for way in ways) else ways
    if role in SAMENESS:
        level: forms.Level = "size" if text.chance("exact") > 0.5 else "look"
        atom = forms.Differs("pixels" if text.with_role("pixel") else level, names_images(text))
        return Said(atom, role == "differs")
    if role in EVENTS:
        said = _event(text, role, tied, image, ways)
        return replace(said, says_more=True) if unsure and said.atom else said
    if role in ("more", "fewer", "equal"):
        return _number(text, role, tied, image)
    if role in QUALITIES and image is not None:
        quality, is_less = QUALITIES[role]
        return Said(forms.Excels(image ^ is_less, quality, is_less))
    if role == "camera":
        return Said(forms.CameraMoved(ways[0] if len(ways) == 1 else ""), says_more=len(ways) != 1)
    if role in ("zoomin", "zoomout"):
        return Said(forms.CameraMoved("in" if (role == "zoomin") != (image == 0) else "out"))
    return SOMETHING_DIFFERS if role == "change" and text.chance("looks") < DOUBT else Said()


def names_images(text: Tagged) -> bool:
    return any(mark.chance >= _NAMED for mark in text.with_role("pics", "first", "second"))


def _event(
    text: Tagged, role: str, tied: list[Mark], image: int | None, ways: tuple[str, ...]
) -> Said:
    if text.chance("looks") >= DOUBT or (role == "only" and image is None):
        return Said()
    roles = {each.role for each in tied}
    named = {colour_of(m.text, text.language) or "" for m in tied if m.role == "colour"}
    colour = min(named) if len(named) == 1 and image != 0 else ""
    says_more = not text.has("plain") or bool(roles & {"thing", "where"})
    if role == "moved":
        return Said(Happened(("moved",), ways), says_more=says_more)
    if role == "recoloured":
        return Said(Happened(("recoloured",), colours=("", colour)), says_more=says_more)
    is_gain = (role in ("added", "only")) != (image == 0)
    events: list[Event] = ["added" if is_gain else "removed"]
    if image == 0 and role in ("added", "removed"):  # On the way to the second, or from it.
        events = ["added", "removed"]
    # A thing that moved or was recoloured is also, as it was, in one image only.
    if role == "only" or "where" in roles:
        events.append("moved")
    if role == "only" or named:
        events.append("recoloured")
    atom = Happened(tuple(events), colours=("", colour) if is_gain else (colour, ""))
    return Said(atom, says_more=says_more or len(events) > 1)


def _number(text: Tagged, role: str, tied: list[Mark], image: int | None) -> Said:
    nouns = [each for each in tied if each.role in ("thing", "items")]
    if len(nouns) != 1 or (image is None and text.kind == "which"):
        return Said()
    is_narrowed, is_fewer = not text.has("plain"), role == "fewer"
    noun = nouns[0].text.lower() if nouns[0].role == "thing" else "things"
    kind = None if is_narrowed or noun == "things" else kind_of(noun, text.language)
    ahead = None if role == "equal" else (1 if image is None else image) ^ is_fewer
    return Said(forms.Outnumbers(ahead, noun, kind, is_narrowed, is_fewer))


def _position(mark: Mark, language: str) -> int | None:
    """The role `third` is also that of any later image, so its own words say which."""
    text = mark.text.lower()
    if digits := "".join(filter(str.isdecimal, text)):
        return int(digits) - 1 if len(digits) <= 2 and int(digits) else None
    if mark.role in _POSITIONS:
        return _POSITIONS[mark.role] if mark.is_sure else None
    place = ordinal_in(text, language) or 0
    return place - 1 if place >= 3 else None  # "The sixth one" doesn't give 1.


@dataclass(frozen=True)
class PairQuestion:
    text: Tagged

    @property
    def compares(self) -> bool:
        return sum(map(self.text.chance, ("whether", "which", "what", "open"))) > 0.5

    @property
    def needs_both(self) -> bool:
        """It compares two images, though it may name one of them or none."""
        return self.compares and self.text.has("both") and self.text.chance("single") < DOUBT

    @property
    def positions(self) -> set[int | None]:
        """The indexes of the images that it names. The last is -1, and one in doubt is None."""
        marks = self.text.with_role(*_POSITIONS, "third")
        return {_position(mark, self.text.language) for mark in marks}

    @property
    def is_turned_round(self) -> bool:
        """It says that the second image came first, which leaves "added" and "left" in doubt."""
        return self.text.chance("turned") >= DOUBT

    @property
    def excepts(self) -> bool:
        return self.text.chance("but") >= DOUBT

    @property
    def is_whole(self) -> bool:
        """It asks about the pictures as wholes, and not about a thing in them."""
        asks = self._relations and all(m.role in SAMENESS for m in self._relations)
        return self.compares and bool(asks) and not self.excepts

    @property
    def _relations(self) -> list[Mark]:
        return self.text.with_role(*labels.RELATIONS)

    def _asked(self, reply: Tagged | None = None) -> Said:
        saids = [*dict.fromkeys(meaning(self.text, mark, reply) for mark in self._relations)]
        if len(saids) == 1:
            return replace(saids[0], says_more=saids[0].says_more or self.excepts)
        if {mark.role for mark in self._relations} == {"added", "removed"}:
            says_more = self.excepts or any(said.says_more or not said.atom for said in saids)
            return Said(Happened(("added", "removed")), says_more=says_more)
        return Said()

    def replied(self, is_yes: bool) -> Said | None:
        """None if it is no question for yes or no."""
        if self.text.kind != "whether":
            return None
        return self._asked() if is_yes else self._asked().negated()

    def completed(self, reply: Tagged, is_alone: bool) -> Said | None:
        """What a bare reply says. A thing's name may be a heading, unless it `is_alone`."""
        roles, asked = {m.role for m in reply.marks}, {m.role for m in self._relations}
        is_sure = all(mark.is_sure or mark.role == "where" for mark in reply.marks)
        if reply.kind != "bare" or not roles or not is_sure:
            return None
        if self.text.kind == "which":
            return self._asked(reply) if roles <= {*_IMAGES} else None
        if self.text.kind != "what":
            return None
        is_open = self.is_whole or bool(asked and asked <= {*EVENTS})
        if roles == {"nothing"} and is_open:
            return Said() if "same" in asked else self._asked().negated()
        if roles <= {*labels.WAYS} and asked in ({"moved"}, {"camera"}):
            return self._asked(reply)
        if roles == {"colour"} and asked == {"recoloured"}:
            return self._asked(reply)
        is_named = "thing" in roles and reply.chance("looks") < DOUBT
        return SOMETHING_DIFFERS if is_named and is_open and is_alone else None
