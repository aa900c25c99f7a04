"""Whether an answer says a thing: in those words, and not denied, supposed or asked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from veridical.reasoning.languages.words import words_in, words_of
from veridical.reasoning.reader import labels
from veridical.reasoning.rules.answers.wording import Words, ends_with, holds, sort, wording
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import sentences

_REACH = 60
"""Words on each side of a phrase that may bear on it."""
_MAX_PLACE_WORDS = 8
_END_CHARACTERS = 4000


@dataclass(frozen=True)
class Sayings:
    question: Question
    text: str
    taken_back: str
    language: str
    has_yes_or_no: bool
    is_yes: bool | None
    """None unless that is sure."""

    def says(self, phrase: str) -> bool | None:
        """None where it hedges, or may say it in other words."""
        said = _phrase(phrase)
        content = [word for word in said if word not in sort("copulas")] or said
        found = _stances(self._lines, said, content[-1])
        # How far "Scratch that" reaches is a guess, so the phrase may yet stand.
        if not found and _stances(_lines(self.taken_back), said, content[-1]) - {False}:
            found.add(None)
        if self._is_what_was_asked(content):
            if self.is_yes or self._lines == [content[-1:]]:
                return None if False in found or any(map(_limits, self._lines[:1])) else True
            if self.is_yes is False:
                found.discard(None)
            elif self.has_yes_or_no:
                found.add(None)
        elif self.has_yes_or_no and set(content) <= self._prompt:
            found.add(None)
        if True in found and False not in found:
            return True if self.language == "en" or self._language_of(phrase) != "en" else None
        return None if found - {False} or self.language != "en" else False

    def denies(self, phrase: str) -> bool:
        """Within its very words, as "The area is not clear" does."""
        said = _phrase(phrase)
        found = (line[start:end] for line in self._lines for start, end in _places(line, said))
        return any(holds(each, "denials") for each in found)

    def _language_of(self, phrase: str) -> str:
        return self.question.reader.read(phrase, labels.ANSWER).language

    @cached_property
    def _lines(self) -> list[list[str]]:
        return _lines(self.text)

    @cached_property
    def _asking(self) -> list[tuple[list[str], bool]]:
        """Each sentence of the question, with whether it asks."""
        text = self.question.text[-_END_CHARACTERS:].lower().replace("yes or no", "")
        said = [(wording(each.text), each.is_question) for each in sentences(text)]
        return [(words, asks or ends_with(words[:1], "copulas")) for words, asks in said]

    @cached_property
    def _prompt(self) -> set[str]:
        return {word for words, _ in self._asking for word in words}

    def _is_what_was_asked(self, content: Words) -> bool:
        """As "Is the area clear?" is, and "Is anyone in the clear area?" isn't."""
        asked = [words for words, asks in self._asking if asks]
        if len(asked) != 1 or not set(content) <= set(asked[0]):
            return False
        places = [asked[0].index(word) for word in content]
        rest = set(asked[0]) - set(content)
        return places == sorted(places) and rest.isdisjoint(sort("denials", "open"))


def _phrase(phrase: str) -> list[str]:
    said = [word for each in sentences(phrase) for word in wording(each.text)]
    return _without_articles(said) or said or words_in(phrase)


def _without_articles(said: Words) -> list[str]:
    return [word for word in said if word not in words_of("en", "articles")]


def _lines(text: str) -> list[list[str]]:
    """A "No" is joined to the heading above it."""
    lines: list[list[str]] = []
    end = None
    for each in sentences(text):
        said = _without_articles(wording(each.text))
        is_below = end is not None and text[end : each.start].lstrip(" \r*").startswith("\n")
        if is_below and said[:1] in (["no"], ["false"]) and said[1:2] in ([], [","]):
            lines[-1] += [":", *said]
        elif not each.is_question:
            lines.append(said)
        end = None if each.is_question else each.span[1]
    return lines


def _stances(lines: list[list[str]], said: Words, last: str) -> set[bool | None]:
    found: set[bool | None] = set()
    stem, opposite = last.removesuffix("s"), not sort("denials").isdisjoint(said)
    for line in lines:
        if exact := {_stance(line, start, end, said) for start, end in _places(line, said)}:
            found |= exact
            continue
        # Its last word alone, affirmed or denied as in the phrase, may mean the same.
        near = (at for at, word in enumerate(line) if word in (stem, f"{stem}s"))
        if any(_stance(line, at, at + 1, []) is not opposite for at in near):
            found.add(None)
    return found


def _places(line: Words, said: Words) -> Iterator[tuple[int, int]]:
    for start in (at for at, word in enumerate(line) if word == said[0]):
        ends = {start + 1}
        for at, word in enumerate(said[1:], 1):
            if word in sort("copulas") and at < len(said) - 1:
                ends |= {after for end in ends for after in _past_verb(line, end)}
                continue
            if said[at - 1] not in sort("copulas"):
                ends |= {after for end in ends for after in _past_links(line, end, 3)}
            ends = {end + 1 for end in ends if end < len(line) and line[end] == word}
        if ends:
            yield start, min(ends)


def _past_links(line: Words, at: int, most: int) -> Iterator[int]:
    """Where one or more verbs and adverbs may end: "does not really appear to be"."""
    for end, word in enumerate(line[at : at + most], at + 1):
        if not (word in sort("copulas", "links") or word.endswith("ly")):
            return
        yield end


def _past_verb(line: Words, at: int) -> Iterator[int]:
    """Where what stands for "is" may end: "(the area) by the door looks safe and (clear)"."""
    starts, following = [at], line[at : at + _MAX_PLACE_WORDS]
    if ":" in following[:1]:
        yield at + 1
    if following and following[0] in words_of("en", "prepositions") | sort("places"):
        for end, word in enumerate(following, at + 1):
            if word in sort("clause_ends", "copulas"):
                break
            starts.append(end)
    for end in (end for start in starts for end in _past_links(line, start, 5)):
        yield end
        if not {"and", ","}.isdisjoint(line[end + 1 : end + 2]):
            yield from (end + 2, *_past_links(line, end + 2, 2))


def _stance(line: Words, start: int, end: int, said: Words) -> bool | None:
    before = line[max(0, start - _REACH) : start]
    cuts = (at for at, word in enumerate(before, 1) if word in sort("clause_ends"))
    lead = before[max(cuts, default=0) :]
    clause = [*lead, *line[start:end]]
    for word in said:
        if word in clause:
            clause.remove(word)
    if holds(clause, "supposing") or _urges(lead):
        return False
    if denials := sum(word in sort("denials") for word in clause):
        return False if denials == 1 and not holds(clause, "blunting") else None
    # "Once he has left, the area is clear." "The photo of the area is clear."
    is_framed = ends_with(before[:1], "framing") or ends_with(before, "views")
    is_limited = is_framed or _limits(line[end : end + _REACH])
    return None if is_limited or holds(clause, "doubts") else True


def _urges(lead: Words) -> bool:
    """ "Make sure that" does, and "after a check" doesn't."""
    lead = lead[:-1] if "that" in lead[-1:] else lead
    return ends_with(lead, "urging") and "after" not in lead[-2:-1]


def _limits(after: Words) -> bool:
    """ "... except for one", "...: no" and "..., which is false" do."""
    rest = list(dropwhile(lambda word: not word[0].isalnum(), after))
    verdict = rest[:2] if "not" in rest[:1] else rest[:1]
    is_alone = not any(word[0].isalnum() for word in rest[len(verdict) : len(verdict) + 1])
    is_marked_off = len(rest) < len(after) and after[0] not in (",", ";", ")")
    if is_marked_off and is_alone and holds(verdict, "failing"):
        return True
    rest = rest[1:] if "which" in rest[:1] else rest
    return holds(after, "limiting") or ("is" in rest[:1] and holds(rest[1:2], "refuting"))
