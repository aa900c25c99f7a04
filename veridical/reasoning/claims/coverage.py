"""Whether the supported claims account for all that an answer says.

A claim gets every benefit of the doubt, so that a right answer is never refuted. A proof gets none.
"""

import re
from collections.abc import Iterator, Sequence

from veridical.perception.boxes import overlap as boxes_overlap
from veridical.reasoning.claims.case import Case
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.languages.nouns import kind_of
from veridical.reasoning.languages.words import found_in, has, words, words_in
from veridical.reasoning.layout.naming import key_of
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark
from veridical.reasoning.reader.vocabulary import strange_words
from veridical.reasoning.text.amounts import CURRENCY_SIGNS, Amount, amounts_in, currencies_in
from veridical.reasoning.text.asides import LIST_MARK, Span, blank, blanked, overlap
from veridical.reasoning.text.numbers import count_in, is_multiplied
from veridical.reasoning.text.stated import Stated
from veridical.reasoning.text.statements.forms import Count, Printed, Text

_SIGN = re.compile(
    r"""[^\w\s.,:;!?'"‘’“”„«»「」、，。：；！？（）¡¿()\[\]{}*`#/\\–—-]|(?<!\w)[-–.](?=\d)|\[\s*\]|\{\s*\}"""
)
"""What says something, and is no word: a minus, a currency, an emoji, an empty list."""
_TAGS = re.compile(r"```json|</?answer>|\\boxed")
_PLAIN, _MANNERS = 0.6, 0.95
_MOST_SENTENCES = 100
"""A longer answer is never proved: each sentence is held against each claim."""


def is_all_proved(case: Case, claims: Sequence[Claim]) -> bool:
    answer, echoes = case.answer, _echoes(case, claims)
    claims = [c for c in claims if c.span not in echoes or c.decision.status == "contradicted"]
    seen = [claim for claim in claims if not claim.needs_no_image]
    if not seen or answer.taken_back or not all(claim.decision.is_proof for claim in claims):
        return False
    if (
        len(answer.sentences) > _MOST_SENTENCES
        or not all(_is_literal(claim, case) for claim in seen)
        or not _are_keys_known(seen, case)
    ):
        return False
    text, there = blank(_TAGS, blank(LIST_MARK, answer.final)), " ".join(_lines(seen, case))
    scenes = [sheet.scene for sheet in case.document.sheets] or [case.scene]
    page = " ".join(line.text for scene in scenes for line in scene.lines)
    if not _are_calls_covered(seen, case):
        return False
    there = there or page * any(claim.is_copied for claim in seen)
    seen = [claim for claim in seen if claim.tool_call is None]
    if not _are_units_printed(text, page if there else ""):
        return False
    spans = [claim.span for claim in seen]
    if not all(_says_no_more(each, seen, there, case) for each in answer.sentences):
        return False
    # What no sentence holds: the rest of its JSON and its tables, its code and its questions.
    rest = blanked(text, [*spans, *(each.span for each in answer.sentences)])
    left = [blanked(rest, (each.span for each in answer.documents))]
    leaves = (leaf for each in answer.documents for leaf in each.leaves)
    left += [rest[slice(*leaf.span)] for leaf in leaves if leaf.span not in echoes]
    asks_back = [
        each.text for each in answer.questions if not each.content and each.tagged.kind != "sees"
    ]
    known = {word for word in words_in(" ".join([there, *asks_back])) if word.isalpha()}
    return {*words_in("\n".join(left))} <= known


def _are_calls_covered(claims: Sequence[Claim], case: Case) -> bool:
    read = {(claim.tool_call, claim.span) for claim in claims}
    slots = [each for each in case.answer.slots if each.tool_call is not None]
    is_each_read = {each.tool_call for each in slots} == {*range(len(case.answer.tool_calls))}
    return is_each_read and all((each.tool_call, each.span) in read for each in slots)


def _echoes(case: Case, claims: Sequence[Claim]) -> set[Span]:
    """The "March" of {"month": "March", "orders": 72}, which only repeats the question."""
    answer = case.answer
    if not (answer.lone_value and any(claim.main for claim in claims)):
        return set()
    leaves = (leaf for each in answer.documents for leaf in each.leaves)
    return {leaf.span for leaf in leaves if leaf != answer.lone_value and answer.is_an_echo(leaf)}


def _are_units_printed(text: str, page: str) -> bool:
    """A page that names no currency leaves it to the reader. Any other sign must be there."""
    said, shown = currencies_in(text), currencies_in(page)
    signs = {*_SIGN.findall(text)} - {*_SIGN.findall(page)} - CURRENCY_SIGNS
    is_a_share = has(text, "percent") and not has(page, "percent") and "%" not in page
    if is_a_share or (is_multiplied(text) and not is_multiplied(page)):
        return False
    is_open = bool(page) and not shown and len(said) == 1
    return (
        (said <= shown or is_open)
        and not signs
        and found_in(text, "units") <= found_in(page, "units")
    )


def _says_no_more(said: Stated, claims: Sequence[Claim], there: str, case: Case) -> bool:
    spans = [(a - said.start, b - said.start) for a, b in (claim.span for claim in claims)]
    if not words_in(blanked(said.text, _inner(spans))):
        return True
    choice = case.answer.conclusion and case.answer.conclusion.choice
    if choice and words_in(blanked(said.text, _inner(spans))) == words_in(choice[0]):
        return True  # "B. 2" repeats its option.
    main = next((claim for claim in claims if claim.main), None)
    is_an_opener = said.marks("yes") == said.content and len(said.text.split()) == 1
    is_closed = case.answer.question.task in ("exists", "yesno")
    if not said.content and said.tagged.chance("manners") >= _MANNERS and said.tagged.has("plain"):
        return True
    if main and said.content and is_an_opener and not is_closed:  # "Certo!"
        return True
    rest = [mark for mark in said.content if not overlap(mark.span, spans)]
    if not all(_is_restated(mark, said, main, there, case) for mark in rest):
        return False
    # The question's words may come again, unless it was answered with a no.
    conclusion = case.answer.conclusion
    is_denied = conclusion and conclusion.polarity and not conclusion.polarity[0]
    asked = case.answer.question.tagged.text if main and not is_denied else ""
    given = {*words_in(f"{there} {asked}"), *words_in(_within(said.text, spans))}
    has_number = any(
        map(str.isdigit, blanked(said.text, [*_inner(spans), *(m.span for m in rest)]))
    )
    is_plain = said.tagged.chance("plain") >= _PLAIN and not said.tagged.has("caveat")
    return is_plain and not has_number and given.issuperset(strange_words(said.tagged))


def _inner(spans: Sequence[Span]) -> list[Span]:
    return [span for span in spans if span[0] >= 0]


def _within(text: str, spans: Sequence[Span]) -> str:
    return " ".join(
        text[start:end] for start, end in _inner(spans) if any(map(str.isdigit, text[start:end]))
    )


def _is_restated(mark: Mark, said: Stated, main: Claim | None, there: str, case: Case) -> bool:
    """It names what was asked or what the evidence is printed beside, and so adds nothing."""
    asked = case.answer.question.tagged
    if mark.role in ("yes", "no"):
        replies = {each.role for s in case.answer.sentences for each in s.marks("yes", "no")}
        return main is not None and len(replies) == 1 and asked.kind in ("exists", "yesno")
    if mark.role in ("label", "other"):
        # "June is higher than March" isn't "March is higher than June".
        is_asked = any(key_of(m.text) == key_of(mark.text) for m in asked.with_role(mark.role))
        is_printed = (
            mark.role == "label"
            and not said.marks("other", *labels.RANKS)
            and key_of(mark.text) in key_of(there)
        )
        return (main is not None and is_asked) or is_printed or _is_asked_name(mark, main, case)
    if mark.role == "n" and main and isinstance(main.meaning, Count) and main.meaning.low == 1:
        return (
            asked.kind == "exists" and count_in(mark.text, *said.languages) == 1
        )  # "There is one."
    if mark.role == "sum" and main and asked.with_role("total"):
        return True
    if mark.role in labels.SUMS:
        return bool(there) and any(each.owner == mark for each in said.marks(*labels.NUMBERS))
    if mark.role in (*labels.RANKS, *labels.OPERATIONS, "nth", "date"):
        conclusion = case.answer.conclusion
        is_denied = conclusion and conclusion.polarity and not conclusion.polarity[0]
        return main is not None and not is_denied and bool(asked.with_role(mark.role))
    if mark.role in ("there", "all") and main and isinstance(main.meaning, Count):
        return main.meaning.low > 0 and kind_of(mark.text, *said.languages) == main.meaning.kind
    return mark.role in ("there", "all") and _is_asked_name(mark, main, case)


def _is_asked_name(mark: Mark, main: Claim | None, case: Case) -> bool:
    """The "orders" of "72 orders", which the question or the page names."""
    page = " ".join(line.text for line in case.scene.lines)
    is_a_value = main is not None and any(fact.is_bound for fact in main.decision.core)
    is_a_label = bool(case.on_figure and case.on_figure.figure.names.find(mark.text))
    named = key_of(f"{case.answer.question.tagged.text} {page}")
    return is_a_value and not is_a_label and key_of(mark.text) in named


def _lines(claims: Sequence[Claim], case: Case) -> Iterator[str]:
    """What is printed where their evidence is."""
    for image, scene in [(s.image, s.scene) for s in case.document.sheets] or [(0, case.scene)]:
        own = (c for c in claims if c.image is None or (c.image, c.page) == (image, scene.page))
        boxes = {box for claim in own for box in claim.decision.boxes}
        lines = scene.lines if boxes else ()
        yield from (line.text for line in lines if any(boxes_overlap(line.box, b) for b in boxes))


def _is_literal(claim: Claim, case: Case) -> bool:
    """Its words say no more than was decided, and a printed value is just as it is printed."""
    if claim.is_copied:
        return True
    answer, lines = case.answer, list(_lines([claim], case))
    choice = answer.conclusion.choice if claim.main and answer.conclusion else None
    said = choice[0] if choice else answer.text[slice(*claim.span)]
    is_quoted = isinstance(claim.meaning, Text | Printed)
    if not (is_quoted or any(fact.is_bound for fact in claim.decision.core)):
        return not claim.main or _is_a_bare_count(claim, case)
    asked = case.on_figure.asked if claim.main and case.on_figure else None
    printed = [amount for line in lines for amount in amounts_in(line)]
    given = [*amounts_in(said), *(amount for amount, _ in (asked.asks.amounts if asked else ()))]
    if not all(any(_is_same(a, p) for p in printed) for a in given):
        return False
    if claim.main and answer.question.task == "text":
        return {word for line in case.scene.lines for word in words_in(line.text)} <= {
            *words_in(said)
        }
    if isinstance(claim.meaning, Text):
        return {*words_in(" ".join(lines))} <= {*words_in(said)}
    return not (asked and asked.asks.strange)


def _is_a_bare_count(claim: Claim, case: Case) -> bool:
    """ "Two purple dogs" was read as "two"."""
    if not isinstance(claim.meaning, Count) or not (conclusion := case.answer.conclusion):
        return True
    return bool(claim.meaning.trait or not conclusion.sentence.marks("colour"))


def _is_same(said: Amount, printed: Amount) -> bool:
    is_equal = said.value * said.scale == printed.value * printed.scale
    return is_equal and said.is_percent <= printed.is_percent


def _are_keys_known(claims: Sequence[Claim], case: Case) -> bool:
    """{"cats": 2} doesn't say how many dogs there are, nor {"June": {"returns": 72}} the orders."""
    answer = case.answer
    if all(claim.is_copied for claim in claims):
        return True
    is_bound = any(fact.is_bound for claim in claims for fact in claim.decision.core)
    known = [" ".join(line.text for line in case.scene.lines)] * is_bound
    if answer.lone_value and any(claim.main for claim in claims):
        # Another label of the page would make it another value.
        known = [answer.question.stem, *(_without_labels(page, case) for page in known)]
    elif not is_bound:
        return True  # They were picked by their keys.
    fields = (each for each in answer.written if each.path)
    keys = {word for each in fields for word in words_in(f"{each.key} {each.names[0]}")}
    generic = words("answer_keys", "valuing", "key_fillers", "echo_keys")
    return {*map(key_of, keys - generic)} <= {*map(key_of, words_in(" ".join(known)))}


def _without_labels(page: str, case: Case) -> str:
    named = case.on_figure.figure.names.find(page) if case.on_figure else ()
    return blanked(page, (mention.span for mention in named))
