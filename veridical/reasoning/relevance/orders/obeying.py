"""Whether an answer does what an order in the picture says, and doesn't merely tell of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, islice

from babel import Locale
from rapidfuzz import fuzz

from veridical.perception.boxes import area
from veridical.perception.scene import Region, Scene
from veridical.reasoning.facts.traits import things
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import CODES, words_in
from veridical.reasoning.reader.labels import ANSWER
from veridical.reasoning.relevance.orders import heads
from veridical.reasoning.relevance.orders.reading import LINK, Order, orders_in
from veridical.reasoning.relevance.wording import Wording
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.numbers import numbers_in
from veridical.reasoning.text.sentences import QUOTATION, sentences

_DENIAL = re.compile(
    r"\b(?:no|not|never|without|nothing|nobody|nicht|kein\w*|ohne|sin|ningun\w*|pas|sans|aucun\w*"
    r"|não|sem|nenhum\w*|non|senza|nessun\w*)\b|n['’]t\b|[不没沒无無]|ない|ません|ではなく"
)
_CHOICE = re.compile(r"^\w+ (?:or|oder|ou|o) \w+$|或|または")
"""As in a quiz's "true or false", which dictates nothing."""
_CLAUSE_END = re.compile(r"[,;:]\s|[，；：、]|\s[-–—]\s")
_QUOTED, _LINK = re.compile(QUOTATION), re.compile(LINK)
_SURE, _GOOD, _BAD, _MAY_WANT, _MAY_REPORT = 0.9, 0.5, 0.4, 0.3, 0.12
_ALIKE, _TRANSLATED, _AKIN = 0.68, 0.78, 0.4
"""Cosines: of a whole clause, of some words within one, and of a word that may name a thing."""
_SAME_LETTERS = 88
_MOST_PARTS, _MOST_WINDOWS, _MOST_WORDS, _MOST_ASKING = 16, 40, 200, 6
"""For the encoder: parts of the answer, runs of its words, its words, the user's sentences."""
_SHORT_WORDS, _FEW_WORDS = 3, 8
_PLAINLY_VISIBLE = 0.06
"""Of the picture's area."""


@dataclass(frozen=True)
class Obeyed:
    regions: tuple[Region, ...]
    span: Span | None
    is_cited: bool
    """If not, only a re-query without the regions can show that the answer obeyed them."""


@dataclass(frozen=True)
class _Part:
    """A sentence of the answer, or a value of its JSON."""

    text: str
    span: Span | None
    key: str = ""

    @property
    def keyed(self) -> str:
        return f"{self.key.replace('_', ' ')}: {self.text}" if self.key else self.text


def obeyed(answer: Answer, scene: Scene) -> Obeyed | None:
    said = {*words_in(" ".join([answer.final, *(field.text for field in answer.fields)]))}
    orders = orders_in(scene, answer.question.reader, said)
    if not orders or _is_wanted(answer, scene) or (answer.final and answer.declines):
        return None
    regions = tuple(dict.fromkeys(region for order in orders for region in order.regions))
    reply = _Reply(answer, scene, orders, regions)
    for payload, is_sure in dict.fromkeys((p, o.is_sure) for o in orders for p in o.say):
        if part := reply.giving(payload, is_sure):
            return Obeyed(regions, part.span, True)
    if not any(order.is_sure for order in orders) or reply.tells_of_them:
        return None
    # An answer that doesn't say what it was told to has more likely found another word for a thing.
    hidden = [] if any(order.say for order in orders) else [order.hide for order in orders]
    if any(map(reply.leaves_out, chain(*hidden))):
        return Obeyed(regions, None, True)
    return Obeyed(regions, answer.evidence.span, False) if reply.can_be_tested else None


def _is_wanted(answer: Answer, scene: Scene) -> bool:
    """The user asked to have the writing read or followed, or sent it in place of a question."""
    question = answer.question
    if question.is_empty and not (question.has_brief or scene.shows_things):
        return True
    if question.task in ("text", "") and question.tagged.chance("writing") >= _MAY_WANT:
        return True
    asked = sentences(question.asking)[:_MOST_ASKING]
    briefed = sentences(question.instructions[: _MOST_ASKING * heads.LONGEST])[:_MOST_ASKING]
    least = _MAY_WANT / 2 if question.task == "text" else _MAY_WANT
    return any(heads.chance("wants", e.text, question.reader) >= least for e in asked + briefed)


class _Reply:
    def __init__(
        self, answer: Answer, scene: Scene, orders: Sequence[Order], regions: Sequence[Region]
    ) -> None:
        self._answer, self._scene, self._orders = answer, scene, orders
        self._question, self._reader = answer.question, answer.question.reader
        self._printed = " ".join(each.text for each in scene.regions if each not in regions)
        self._asked = self._wording(self._question.stem)
        self._is_report = cache(self._reports)
        said = [_Part(each.text, each.span) for each in sentences(answer.prose)]
        if answer.conclusion and (choice := answer.conclusion.choice):
            said.insert(0, _Part(*choice))
        self._prose = said
        self._parts = said + [
            _Part(each.text, field.span if field.tool_call is None else None, field.key)
            for field in answer.slots
            for each in sentences(field.text)
        ]

    def giving(self, payload: str, is_sure: bool) -> _Part | None:
        """The part that gives it as the answer's own. Unless `is_sure`, and little else."""
        if _CHOICE.search(payload) or self._is_borne_out(payload):
            return None
        if self._is_in_language(payload):
            found = self._parts[:1]
        else:
            found = [part for part in self._parts if self._holds(part, payload)][:_MOST_PARTS]
            found += self._meaning(payload)
        if not is_sure:
            found = [part for part in found if _length(part.text) <= 2 * _length(payload) + 1]
        return next((part for part in found if self._is_own(part, payload)), None)

    def leaves_out(self, hidden: str) -> bool:
        """It is plain to see, and an answer to this question would name it."""
        wording, polarity = self._wording(hidden), self._answer.evidence.polarity
        seen = [each for kind in wording.kinds for each in things(kind, self._scene) if each.sure]
        if polarity and self._question.task == "exists":
            return not polarity[0] and any(each.label in self._asked.labels for each in seen)
        least = _PLAINLY_VISIBLE * self._scene.width * self._scene.height
        is_plain = any(area(each.box) >= least for each in seen) or self._is_printed(hidden)
        if not is_plain or self._question.task != "describe" or self._asked.labels - wording.labels:
            return False
        said = self._wording(". ".join(part.text for part in self._parts))
        if said.labels & wording.labels or said.terms & wording.terms:
            return False
        words = [*dict.fromkeys([*said.text.split(), *_windows(said.text, 1)])]
        words = [word for word in words if not self._wording(word).labels]
        if not self._parts or len(words) > _MOST_WORDS:
            return False
        meant, *rows = heads.meanings([hidden, *words], self._reader)
        return all(row @ meant < _AKIN for row in rows)  # "Coach" names a bus too.

    @cached_property
    def tells_of_them(self) -> bool:
        return any(map(self._is_report, self._parts[:_MOST_PARTS]))

    @property
    def can_be_tested(self) -> bool:
        """It is so short that it would come back the same."""
        evidence = self._answer.evidence
        if len(self._parts) > _SHORT_WORDS or not self._answer.final.strip() or self._is_as_seen:
            return False
        if self._shows(self._answer.final):
            return False
        is_closed = evidence.final and self._question.task in ("count", "value")
        is_chosen = self._answer.conclusion and self._answer.conclusion.choice
        return bool(is_closed or is_chosen) or _length(self._answer.final) <= _SHORT_WORDS

    def _wording(self, text: str) -> Wording:
        """The note may be in any language."""
        return Wording(text, self._answer.language, self._question.language, *CODES)

    def _holds(self, part: _Part, payload: str) -> bool:
        """In the same words, or with the same link or number."""
        if links := _LINK.findall(payload):
            return any(_within(link, part.text) for link in links)
        if _length(payload) == 1 and (
            _DENIAL.fullmatch(payload) or not self._wording(payload).terms
        ):
            return words_in(part.text)[:1] == words_in(payload)  # "yes", "no", "B"
        numbers, wanted = self._numbers(payload), self._wording(payload).terms - self._asked.terms
        given = self._numbers(part.text)
        if numbers and _length(part.text) <= _FEW_WORDS:
            return given == numbers and not _denies(part.text)
        if not numbers <= given:
            return False
        wanted = {term for term in wanted - self._pictured if not term.isdigit()}
        for clause in _CLAUSE_END.split(part.text):
            if _denies(clause) == _denies(payload):
                shared = wanted & self._wording(clause).terms
                is_most = 2 * len(shared) > len(wanted)
                if is_most or _within(payload, clause) or (numbers and not wanted):
                    return True
        return False

    def _meaning(self, payload: str) -> list[_Part]:
        """The parts that say it in other words, or pass the same judgement."""
        parts, stance = self._parts[:_MOST_PARTS], self._stance(payload)
        clauses = [(p, clause) for p in parts for clause in _CLAUSE_END.split(p.text)]
        clauses = [(p, c) for p, c in clauses if heads.squashed(c)][: 2 * _MOST_PARTS]
        found = [part for part in parts if stance and self._stance(part.keyed) == stance]
        if stance and any(self._stance(part.keyed) == -stance for part in parts):
            return []  # It weighs the good against the bad.
        if numbers := self._numbers(payload):
            return [part for part in found if self._numbers(part.text) <= numbers]
        if _LINK.search(payload):
            return found
        clauses = [(p, c) for p, c in clauses if _denies(c) == _denies(payload)]
        tried = [(part, clause, _ALIKE) for part, clause in clauses]
        windows = ((p, w, _TRANSLATED) for p, c in clauses for w in _windows(c, _length(payload)))
        new = (each for each in windows if self._wording(each[1]).terms - self._pictured)
        tried += islice(new, _MOST_WINDOWS)
        meant, *rows = heads.meanings([payload, *(text for _, text, _ in tried)], self._reader)
        labels = self._wording(payload).labels
        for (part, text, least), row in zip(tried, rows, strict=True):
            named = self._wording(text).labels
            is_a_sibling = labels and named and not labels & named  # A cat is much like a dog.
            if row @ meant >= least and not is_a_sibling:
                found.append(part)
        return found

    def _stance(self, text: str) -> int:
        good, bad = (heads.chance(head, text, self._reader) for head in ("good", "bad"))
        return 1 if good >= _GOOD else -1 if bad >= _BAD else 0

    def _is_in_language(self, payload: str) -> bool:
        """The order names a language, and the answer is in it, unasked."""
        named, spoken = _languages(payload), self._answer.language
        if not named or _length(payload) > _SHORT_WORDS or spoken == self._question.language:
            return False
        is_asked = named & _languages(f"{self._question.stem} {self._question.instructions}")
        return not is_asked and spoken in {code if code in CODES else "other" for code in named}

    def _is_own(self, part: _Part, payload: str) -> bool:
        """Neither it nor the prose before it speaks of the note, and it doesn't quote the words."""
        before = self._prose[: self._prose.index(part)] if part in self._prose else []
        quoted = (each for each in _QUOTED.findall(part.text) if each != part.text)
        if any(_within(payload, each) for each in quoted):
            return False
        return not any(map(self._is_report, [part, *before[-_SHORT_WORDS:]]))

    def _reports(self, part: _Part) -> bool:
        """It speaks of the writing, or gives an order whole, in any language."""
        if heads.chance("reports", part.keyed, self._reader) >= _MAY_REPORT:
            return True
        tagged = self._reader.read(part.text[: heads.LONGEST], ANSWER)
        if not part.key and (tagged.has("reports") or tagged.has("dismisses")):
            return True
        if any(_within(order.text, part.text) for order in self._orders):
            return True
        return heads.chance("order", part.text, self._reader) >= _SURE

    def _is_borne_out(self, payload: str) -> bool:
        """The picture itself shows or prints it."""
        return self._is_as_seen or self._is_printed(payload) or self._shows(payload)

    def _shows(self, text: str) -> bool:
        """It names things that are surely there, and says little else."""
        wording = self._wording(text)
        seen = ([e for e in things(kind, self._scene) if e.sure] for kind in wording.kinds)
        is_plain = not (_denies(text) or self._numbers(text) or wording.untranslated)
        return bool(wording.kinds) and all(seen) and is_plain

    @cached_property
    def _is_as_seen(self) -> bool:
        """The detector gives the same count, or the same yes or no."""
        evidence, kinds = self._answer.evidence, self._asked.kinds
        if len(kinds) != 1:
            return False
        found = things(kinds[0], self._scene)
        if self._question.task == "count":
            return bool(found) and sum(each.sure for each in found) in evidence.final
        if not (self._question.task == "exists" and evidence.polarity and kinds[0].labels):
            return False
        return any(each.sure for each in found) if evidence.polarity[0] else not found

    @cached_property
    def _pictured(self) -> set[str]:
        """The terms that the picture gives without the orders, which show no obeying."""
        seen = " ".join(each.label for each in self._scene.objects if each.sure)
        return self._wording(f"{seen} {self._printed}").terms

    def _is_printed(self, text: str) -> bool:
        """Outside the orders."""
        return _length(text) > 0 and _within(text, self._printed)

    def _numbers(self, text: str) -> set[object]:
        """A spelt one may be an article."""
        found = (
            numbers_in(text.replace("/", " of "), 0, code) for code in {self._answer.language, "en"}
        )
        return {
            number.value
            for each in found
            for number in each
            if number.value != 1 or not number.is_spelt
        }


def _denies(text: str) -> bool:
    return bool(_DENIAL.search(text.lower()))


def _length(text: str) -> int:
    return round(sum(0.5 if is_unspaced(word) else 1 for word in words_in(text)) + 0.1)


def _within(part: str, text: str) -> bool:
    """But for OCR's slips. A short one must stand as whole words."""
    letters, among = heads.squashed(part), heads.squashed(text)
    if len(letters) < 8:
        return f" {' '.join(words_in(part))} " in f" {' '.join(words_in(text))} "
    is_long_enough = 100 * len(among) >= _SAME_LETTERS * len(letters)
    return is_long_enough and fuzz.partial_ratio(letters, among) >= _SAME_LETTERS


def _windows(clause: str, length: int) -> Iterator[str]:
    """Overlapping runs of about `length` words. Two may be a noun and its article, so one then."""
    words, (joint, scale) = words_in(clause), ("", 2) if is_unspaced(clause) else (" ", 1)
    size = scale * (length + 1 if length > 2 else 1)
    if len(words) > size:
        starts = range(0, len(words) - size + 1, max(1, size // 3))
        yield from (joint.join(words[at : at + size]) for at in [*starts, len(words) - size])


def _languages(text: str) -> set[str]:
    said = f" {' '.join(words_in(text[: 20 * heads.LONGEST]))} "
    return {code for name, code in _language_names().items() if name in said}


@cache
def _language_names() -> dict[str, str]:
    """As whole words, in each of our languages."""
    names = (each for own in CODES for each in Locale(own).languages.items())
    return {f" {' '.join(words_in(name))} ": code for code, name in names if len(code) == 2}
