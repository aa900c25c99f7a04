"""Reads one tagged clause, or a question for yes or no, as a comparison.

Each reader claims no more than the words must mean. Words that it doesn't know narrow a claim,
so that "the same person" and "nearly identical" are never taken for "the same".
"""

import re
from dataclasses import dataclass

from veridical.perception.sources.pairs.data import Event, Quality
from veridical.reasoning.languages.nouns import COLOURS, NOUNS
from veridical.reasoning.languages.words import NUMBER_WORDS
from veridical.reasoning.text.pairs.contrasts import across
from veridical.reasoning.text.pairs.forms import (
    OPPOSITE,
    SOMETHING_DIFFERS,
    CameraMoved,
    Differs,
    Excels,
    Happened,
    Level,
    Outnumbers,
    Said,
)
from veridical.reasoning.text.pairs.wording import BOTH, EITHER, FIRST, SECOND, SHADE, TAGS, WORDS

_BASELINE = re.compile(
    rf"\b(?:than|compared (?:to|with)|relative to|versus|vs|unlike|comparison (?:to|with))"
    rf"(?: \w+){{0,4}}? ({EITHER})|\bfrom (?:\w+ ){{0,4}}?({EITHER})(?= to {EITHER})"
    rf"|\b(?:position|place|where it was) in ({EITHER})"
)
_QUALITIES: list[tuple[str, Quality, bool]] = [
    (
        r"sharper|sharpest|crisper|clearer|less blur\w*|(?:more|better) (?:in )?focus\w*",
        "sharper",
        True,
    ),
    (r"more sharp\w*|higher sharpness|sharpened", "sharper", True),
    (r"blurrier|blurriest|fuzzier|more blur\w*|less sharp|more out of focus", "sharper", False),
    ("noisier|grainier|more (?:noise|noisy|grain|grainy)", "noisier", True),
    ("less (?:noise|noisy|grain|grainy)", "noisier", False),
    ("brighter|brightest|lighter|more bright|brightened|higher brightness", "brighter", True),
    ("darker|darkest|dimmer|less bright|darkened|lower brightness", "brighter", False),
]
"""The words, the quality, and whether they give their subject more of it."""
_DEGREES = WORDS["slight"] | {"much", "noticeably", "significantly", "far", "considerably", "lot"}
_WAYS = {
    "left": "left|leftwards?",
    "right": "right|rightwards?",
    "up": "up|upwards?|higher|upper",
    "down": "down|downwards?|lower",
}
_MOVES = re.compile(
    r"\b(?:moved?|moves|shift(?:ed|s)?|slid|displaced|relocated|repositioned|chang\w+ (?:its )?"
    r"(?:position|place)|(?:position|location)(?P<of> of(?: \w+){1,4})?(?: has| have)? changed"
    r"|(?:a )?(?:different|new) (?:position|place|location)|(?=(?:further"
    r"|farther) (?:to the )?(?:left|right"
    r"|up|down)))\b"
)
_ENDS_A_WAY = re.compile(r"\b(?:on|in|at|from|near|by|with|than|compared|relative|between)\b")
# A place, the thing's own left, "right behind" or "down the road".
_NO_WAY = re.compile(
    r"\b(?:of|side|corner|edge|half|part|its|his|her|their|or|next|beside|above|below|under|behind"
    r"|(?:up|down) (?:the|a|to(?! the (?:left|right)| [①②])))\b"
)
_ENDS_A_NOUN = re.compile(rf" (?:than|as|in|on|compared|are|is|do|does|{BOTH}|{EITHER})(?!\w)")
_UNSURE = re.compile(
    r"\b(?:not|unable)(?: to)? (?:tell|say|sure)(?! a\b| any| the d)|(?<!a )\b(?:little|few) diff"
)
_THAN_THE_OTHER = re.compile(r"\bthan (?:before|(?:in )?the other(?: one| image)?$|it was)")
_IN_BOTH = re.compile(rf"(?:\b(?:in|from) |^){BOTH}(?! differ)|\bin both\b")
_ONLY_A_TOPIC = re.compile(
    r"(?:here are )?(?:the )?(?:differences?|changes)(?: found| between .*)?$"
)
_LEADS_TO_A_LIST = re.compile(
    r"\b(?:of|about|at|find|list|spot|identify) the (?:differences|changes)"
)
_CAMERA = re.compile(r"\b(?:camera|viewpoint|perspective|point of view|viewing angle)\b")
_ADDED = re.compile(r"\b(?:added|addition|inserted|introduced|appeared)\b")
_REMOVED = re.compile(
    r"\b(?:removed|removal|deleted|erased|disappear\w*|vanish\w*|taken (?:away|out)"
    rf"|gone(?! (?:{'|'.join(COLOURS)}|to|up|down|left|right|from \w+ to)\b)"
    r"|no longer (?:there|present|visible|appears?|exists?|in)|(?<=there is )no longer)\b"
)
_HAS = re.compile(
    r"\b(?:extra|additional|(?:a|one|is|anything|something|nothing|no) new)\b"
    r"(?! (?:colou?r|shade|position|place|location|spot|size|shape|look|angle|value))"
    rf"|\bappears(?= in {SECOND}$)"
)
_LACKS = re.compile(r"\b(?:missing|absent|lacks)\b")
_LACKING = re.compile(rf"\b(?:missing|absent) (?:in|from) ({EITHER})")
_OF_THE_FIRST = re.compile(rf"\w (?:in|from|of) {FIRST} (?:is|are|was|were)\b")
_FROM_TO = re.compile(rf"\bfrom {SHADE}(?: in {FIRST})? (?:in)?to {SHADE}")
_TURNS = re.compile(
    rf"\b(?:turn(?:ed|s)?|bec[ao]mes?|(?:is|are) now|chang\w+(?: colou?r)? (?:in)?to"
    rf"|re(?:painted|colou?red)(?: to)?) {SHADE}"
)
_RECOLOURS = re.compile(
    r"\b(?:re(?:painted|colou?red)|chang\w+ (?:its |their |in |of |the )?colou?rs?"
    r"|colou?rs? (?P<of>(?:\w+ ){0,6}?)(?:chang\w+|differs?|different)"
    r"|(?:a|is|in) (?:different|new) colou?r)\b"
)
_MORE = re.compile(
    r"\b(more|fewer|less|(?<=the )most|fewest|(?:greater|larger|higher|smaller|lower) number of) "
)
_AS_MANY = re.compile(r"\b(?:(?:same|equal) (?:number|count)(?: of)?|as many)\b ?")
_COUNT_CHANGES = re.compile(
    r"\b(?:number|count) of ((?:\w+ ){1,3}?)(?:has |have |is )?(?:(increase|gr[eo]w|rose|went up"
    r"|higher|greater)|decrease|dropped|fell|went down|lower|reduced)"
)
_SAME = re.compile(
    r"\b(?:identical|same|indistinguishable|duplicates?|unchanged|match(?:es)?|equal"
    r"|exactly alike|exact cop(?:y|ies))\b"
)
_DIFFERS = re.compile(r"\b(?:differ(?:s|ent|ences?)?|chang(?:e|es|ed)|altered|modified|edited)\b")
_OF_THE_IMAGES = re.compile(
    rf"{BOTH} (?:\w+ ){{0,3}}?(?:differ|different)(?:$| in| by| from| because| as)"
    rf"|(?:differences?|changes?|changed) (?:\w+ ){{0,2}}?(?:between|in) [{BOTH}{SECOND}]"
    rf"|(?:different|differs) (?:in|from) {EITHER}|{EITHER} (?:has|shows) a different"
)
_NAMES_ONE = re.compile(
    r"^(?:the|one) (?:\w+ )?(?:difference|change) (?:is|lies)"
    r"|^the only thing that (?:changed|differs) is"
    r"|\b(?:has|have|was|were) (?:been )?"
    r"(?:changed|altered|replaced|modified|swapped)\b|\bchanged (?:from|to)\b|\binstead of\b"
)
_FROM_A_THING = re.compile(r"\bdifferent (?:\w+ )?(?:from|to) the (?!other|one\b|original)[^①②]*$")
_COMPARATIVE = re.compile(r"\b(?:than|compared|more|less|\w{2,}er (?:in|on) [①②])(?!\w)")


@dataclass(frozen=True)
class Topic:
    """What the question makes of a clause that doesn't name the images."""

    compares: bool = False
    is_whole: bool = False
    """It asks about the pictures as wholes, and not about a thing in them."""
    names_images: bool = False


def statement(text: str, topic: Topic) -> Said | None:
    """None if it makes no comparison."""
    clause = _Clause(text, topic)
    if not (topic.compares or BOTH in text or clause.baseline or {FIRST, SECOND} <= clause.words):
        return None
    said = clause.read()
    if said is None and (clause.words & TAGS and _COMPARATIVE.search(text)):
        return Said()
    is_unclear = clause.words & WORDS["hedges"] or clause.negations > 1
    return Said() if said and is_unclear else said


class _Clause:
    def __init__(self, text: str, topic: Topic) -> None:
        text = re.sub(r"^(?:no|yes) (?=there|they|it|i |the|both|nothing|[⓪①②])", "", text)
        if topic.is_whole:
            text = re.sub(rf"\bnot (?:present|visible|there)(?= in {EITHER}$)", "absent", text)
        self.text, self.topic, self.words = text, topic, set(text.split())
        found = _BASELINE.search(text)
        self.baseline = next(filter(None, found.groups())) if found else ""
        named = [tag for tag in (FIRST, SECOND) if tag in text and tag != self.baseline]
        # The image that the clause is about, if it names one.
        self.subject = {FIRST: 1, SECOND: 0}.get(self.baseline)
        if len(named) == 1:
            self.subject = int(named[0] == SECOND)
        self.negations = sum(word in WORDS["negators"] - {"nor"} for word in text.split())
        self.holds = not self.negations
        self.numbers = {word for word in self.words if word.isdecimal() or word in NUMBER_WORDS}

    def read(self) -> Said | None:
        is_than = "than" in self.words or _FROM_A_THING.search(self.text)
        if is_than and not (self.baseline or _THAN_THE_OTHER.search(self.text)):
            return None  # It compares two things within an image.
        if said := self._quality() or self._camera():
            return said
        if self.words & WORDS["unseen"] and not _REMOVED.search(self.text):
            return Said() if self.words & TAGS or _DIFFERS.search(self.text) else None
        said = across(self.text) or self._number() or self._event() or self._sameness()
        is_looks = self.words & WORDS["looks"] - WORDS["shades"]
        return Said() if said and is_looks else said

    def _rest(self, *read: re.Pattern[str]) -> set[str]:
        """The words that nothing has accounted for."""
        text = self.text
        for pattern in read:
            text = pattern.sub(" ", text)
        return set(text.split()) - WORDS["plain"] - TAGS

    def _quality(self) -> Said | None:
        for words, quality, is_more in _QUALITIES:
            if found := re.search(rf"\b(?:{words})\b", self.text):
                if self.subject is None or self._rest(found.re) - _DEGREES:
                    return Said()  # It is said of a part, which may go against the whole.
                if not self.holds and self.words & _DEGREES:
                    return Said()
                image = self.subject if is_more else 1 - self.subject
                return Said(Excels(image, quality, not is_more), self.holds)
        return None

    def _ways(self, text: str) -> tuple[str, ...]:
        text = re.sub(r"\bfrom (?:\w+ ){1,4}?(?=to\b)", "", text)
        text = _ENDS_A_WAY.split(text)[0]
        if _NO_WAY.search(text):
            return ()
        ways = [way for way, words in _WAYS.items() if re.search(rf"\b(?:{words})\b", text)]
        return () if any(OPPOSITE[way] in ways for way in ways) else tuple(ways)

    def _camera(self) -> Said | None:
        found = _CAMERA.search(self.text)
        zoom = re.search(r"\bzoom\w* (in|out)\b", self.text)
        if not (named := found or zoom):
            return None
        after = self.text[found.end() :] if found else ""
        moves = re.search(r"\b(?:mov|pan|shift|tilt|turn|translat)\w*", after)
        known = WORDS["plain"] | TAGS | _DEGREES | {"camera", "viewpoint", "view", "more", "way"}
        if set(self.text[: named.start()].split()) - known - {"direction"} or not self.holds:
            return Said()
        ways = (zoom[1],) if zoom else self._ways(after[moves.end() :]) if moves else ()
        if len(ways) != 1 or (self.subject == 0 and not (zoom or self.baseline)):
            is_change = moves or _DIFFERS.search(self.text)
            return Said(CameraMoved(), says_more=True) if is_change else Said()
        return Said(CameraMoved(OPPOSITE[ways[0]] if self.subject == 0 else ways[0]))

    def _number(self) -> Said | None:
        image, is_more = self.subject, True
        if found := _COUNT_CHANGES.search(self.text):
            after, image = found[1], 1 if image is None else image
            image = image if found[2] else 1 - image
        elif (found := _AS_MANY.search(self.text)) and (image is None or self.baseline):
            after, image = self.text[found.end() :] or "ones", None
        elif (found := _MORE.search(self.text)) and image is not None:
            after = self.text[found.end() :]
            is_more = found[1].split()[0] in ("more", "most", "greater", "larger", "higher")
            image = image if is_more else 1 - image
        else:
            return None
        phrase = _ENDS_A_NOUN.split(after)[0].split()
        noun = NOUNS.get(tuple(phrase))
        is_counted = noun or "one" in self.words or any(word.endswith("s") for word in phrase)
        is_no_thing = not phrase or self.words & (WORDS["gaps"] | {"details", "colors", "colours"})
        if is_no_thing or not (is_counted or NOUNS.get(tuple(phrase[-1:]))):
            return Said()
        verbs = {"contains", "contain", "shows", "show", "number", "count", "present"}
        rest = self._rest(found.re) - set(phrase) - verbs - _DEGREES
        is_narrowed = bool(rest - self.numbers) or (len(phrase) > 1 and not noun)
        kind = noun.kind if noun and not is_narrowed else None
        atom = Outnumbers(image, " ".join(phrase), kind, is_narrowed, not is_more)
        return Said(atom, self.holds, says_more=bool(self.numbers))

    def _event(self) -> Said | None:
        text = self.text
        patterns = (_ADDED, _REMOVED, _HAS, _LACKS, _MOVES, _RECOLOURS, _FROM_TO, _TURNS)
        added, removed, has, lacks, moves, recolours, from_to, turns = (
            pattern.search(text) for pattern in patterns
        )
        if added and re.search(r"\bappeared (?:to|identical|the same)\b", text):
            added = None
        holds = self.holds != ("no longer" in text)
        lacking = _LACKING.search(text)
        is_back = lacking[1] == FIRST if lacking else self.subject == 0
        events: list[Event] = []
        for found, is_gain in ((added, True), (removed, False), (has, True), (lacks, False)):
            if found:
                events.append("added" if is_gain != is_back else "removed")
        # "Removed from the first" may be on the way to the second, or from it.
        is_vague = added or removed or (lacks and not lacking and _OF_THE_FIRST.search(text))
        if is_back and is_vague and not self.baseline:
            events = ["added", "removed"]
        ways, colours = self._ways(text[moves.end() :]) if moves else (), ("", "")
        if moves:
            events.append("moved")
            is_relative = self.baseline or not moves[0]
            ways = tuple(OPPOSITE[way] for way in ways if is_relative) if is_back else ways
        if from_to or turns or recolours:
            events.append("recoloured")
            named = from_to.group(1, 2) if from_to else ("", turns[1] if turns else "")
            colours = colours if is_back else (COLOURS.get(named[0], ""), COLOURS.get(named[1], ""))
        elif holds and events and not moves and (names := sorted(self.words & COLOURS.keys())):
            # "The red ball is gone" is also true when it turned blue.
            name = COLOURS[names[0]] if len(names) == len(events) == 1 else ""
            colours = ("", name) if events == ["added"] else (name, "")
            events.append("recoloured")
        if not events or (has and has[0] == "appears" and not text.startswith(("a ", "an "))):
            return None
        if holds and (has or lacks or moves or turns) and _IN_BOTH.search(text):
            return Said()  # "A tile is missing in both" is no change.
        if moves and self.words & {"out", "away", "off", "into", "behind"}:
            events, ways = [*events, "added", "removed"], ()
        rest = self._rest(*patterns) - WORDS["things"] - {"scene"}
        for found in filter(None, (moves, recolours)):  # "The colour of the cup changed"
            rest |= set((found["of"] or "").split()) - WORDS["plain"] - WORDS["things"] - TAGS
        if (has or lacks) and rest and not (self.words & TAGS or self.topic.is_whole):
            return None  # "A new car" and "a missing tooth" need no second image.
        rest -= {word for way in ways for word in _WAYS[way].replace("s?", "").split("|")}
        if holds and rest & {"left", "right", "top", "bottom", "corner", "from"} - set(ways):
            events += ["moved"] * bool(added or removed or has or lacks)  # Gone from that place.
        return self._told(Happened(tuple(dict.fromkeys(events)), ways, colours), holds, rest)

    def _told(self, event: Happened, holds: bool, rest: set[str]) -> Said:
        """`rest` is the words that the event doesn't account for."""
        if "everything" in self.words:
            return Said()
        if not holds and rest and all(map(_DIFFERS.fullmatch, rest)):
            return Said(Differs("content", self.topic.names_images), holds)
        if holds and "replaced" in self.words:
            return Said(Differs("content"), says_more=True)
        return Said(event, holds, says_more=bool(rest))

    def _sameness(self) -> Said | None:
        same, differs = _SAME.search(self.text), _DIFFERS.search(self.text)
        is_loose = re.search(r"\b(?:similar|(?<!exactly )alike|resembl\w+)\b", self.text)
        if is_loose or (same and differs):
            return Said()
        names_one = self.topic.is_whole and _NAMES_ONE.search(self.text)
        if not (same or differs):
            # A thing that is larger in one of them. The picture itself may well be.
            is_sized = any(word.endswith("er") for word in self.words & WORDS["sizes"])
            if is_sized and self.holds and re.search(rf"\bin {EITHER}", self.text):
                return Said(Differs("size"), says_more=True)
            return SOMETHING_DIFFERS if self.holds and names_one else None
        is_different = self.holds == bool(differs)
        rest = self._rest(_SAME, _DIFFERS)
        rest -= WORDS["things"] - {"shape", "shapes"} if differs else set()
        if is_different:
            rest -= _DEGREES | self.numbers
        level: Level = "look"
        if any(word.startswith(("pixel", "byte")) for word in self.words):
            level = "pixels"
        elif self.words & {"identical", "exactly", "exact"}:
            level = "size"
        elif self.words & ({"content", "contents"} | WORDS["things"]):
            level = "content"
        is_of_both = BOTH in self.text or SECOND in self.words
        if not rest and (is_of_both or self.topic.is_whole) and not _UNSURE.search(self.text):
            if is_different and _ONLY_A_TOPIC.match(self.text) and not self.words & _DEGREES:
                return None
            return Said(Differs(level, is_of_both or self.topic.names_images), is_different)
        is_named = names_one or _OF_THE_IMAGES.search(self.text)
        is_idle = _UNSURE.search(self.text) or _LEADS_TO_A_LIST.search(self.text)
        if differs and self.holds and is_named and not (is_idle or self.words & WORDS["sizes"]):
            return SOMETHING_DIFFERS
        return Said()
