"""Whether the supported claims account for all that an answer says.

A claim gets every benefit of the doubt, so that a right answer is never refuted. A proof gets none.
"""

import re
from collections.abc import Iterator, Sequence

from veridical.perception.boxes import overlap
from veridical.reasoning.claims.case import Case
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.languages.words import NUMBER_WORDS, pattern, words, words_in
from veridical.reasoning.text.amounts import Amount, amounts_in
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import LIST_MARK, blank, blanked
from veridical.reasoning.text.statements.forms import Count, Printed, Text
from veridical.reasoning.text.stems import content

_THE_IMAGE = re.compile(rf"(?i)\b(?:(?:in|on|of|within) )?(?:the|this|your) {pattern('images')}")
_SIGN = re.compile(r"""[^\w\s.,:;!?'"‘’“”()\[\]{}*`#/\\–—-]|(?<!\w)[-–.](?=\d)|\[\s*\]|\{\s*\}""")
"""What says something, and is no word: a minus, a currency, an emoji, an empty list."""
_TAGS = re.compile(r"```json|</?answer>")
_OF_A_COUNT = words("yes", "no", "determiners") | {"true", "false", "none"}.union(
    NUMBER_WORDS, *NOUNS
)
_RANKING = ("highest", "lowest", "higher", "lower")


def is_all_proved(case: Case, claims: Sequence[Claim]) -> bool:
    answer, seen = case.answer, [claim for claim in claims if not claim.needs_no_image]
    if not seen or not all(claim.decision.is_proof for claim in claims):
        return False
    if not all(_is_literal(claim, case) for claim in seen):
        return False
    there = " ".join(_lines(seen, case))
    text = blank(_TAGS, blank(LIST_MARK, answer.final))
    if not {*_SIGN.findall(text)} <= {*_SIGN.findall(there)} or not _are_keys_known(seen, case):
        return False
    rest = blanked(text, (claim.span for claim in seen))
    said = [blanked(rest, (each.span for each in answer.documents))]
    said += [rest[slice(*leaf.span)] for each in answer.documents for leaf in each.leaves]
    known = words("framing") | {word for word in words_in(there) if word.isalpha()}
    is_asked = any(claim.main for claim in seen)
    restated = _restatable(answer) if is_asked else []
    left = [w for w in words_in(_THE_IMAGE.sub("", "\n".join(said))) if w not in words("framing")]
    # The question's words may come again, in its order: "June is higher" isn't "March is higher".
    following = iter(restated)
    return all(word in following if word in restated else word in known for word in left)


def _lines(claims: Sequence[Claim], case: Case) -> Iterator[str]:
    """What is printed where their evidence is."""
    boxes = {box for claim in claims for box in claim.decision.boxes}
    return (line.text for line in case.scene.lines if any(overlap(line.box, b) for b in boxes))


def _restatable(answer: Answer) -> list[str]:
    conclusion = answer.conclusion
    if conclusion and conclusion.choice:
        return words_in(conclusion.choice[0])
    if conclusion and conclusion.polarity and not conclusion.polarity[0]:
        return []
    return [word for word in words_in(answer.question.sole) if word not in words("yes", "no")]


def _is_literal(claim: Claim, case: Case) -> bool:
    """Its words say no more than was decided, and a printed value is just as it is printed."""
    answer, lines = case.answer, list(_lines([claim], case))
    choice = answer.conclusion.choice if claim.main and answer.conclusion else None
    said = choice[0] if choice else answer.text[slice(*claim.span)]
    asked = answer.question.sole if claim.main else ""
    if claim.main and isinstance(claim.meaning, Count):  # "Two purple dogs" was read as "two".
        rest = {word for word in words_in(said) if not word.isdecimal()} - {
            *words_in(answer.question.stem)
        }
        return rest <= _OF_A_COUNT
    is_quoted = isinstance(claim.meaning, Text | Printed)
    if not (is_quoted or any(fact.is_bound for fact in claim.decision.core)):
        return True
    printed = [amount for line in lines for amount in amounts_in(line)]
    if not all(any(_is_same(a, p) for p in printed) for a in amounts_in(f"{said} ; {asked}")):
        return False
    page = " ".join(line.text for line in case.scene.lines)
    if claim.main and answer.question.goal.task == "text":
        return {*words_in(page)} <= {*words_in(said)}
    if isinstance(claim.meaning, Text):
        return {*words_in(" ".join(lines))} <= {*words_in(said)}
    plain = words("plain", "total_fillers", "writing", "asks_presence", "dating", *_RANKING)
    return content(" ".join({*words_in(asked)} - plain)) <= content(page)


def _is_same(said: Amount, printed: Amount) -> bool:
    is_equal = said.value * said.scale == printed.value * printed.scale
    return is_equal and said.is_percent <= printed.is_percent


def _are_keys_known(claims: Sequence[Claim], case: Case) -> bool:
    """{"cats": 2} doesn't say how many dogs there are, nor {"June": {"returns": 72}} the orders."""
    answer = case.answer
    if answer.lone_value and any(claim.main for claim in claims):
        known = answer.question.stem
    elif any(fact.is_bound for claim in claims for fact in claim.decision.core):
        known = " ".join(line.text for line in case.scene.lines)
    else:
        return True  # They were picked by their keys.
    keys = {word for each in answer.json_fields for word in words_in(f"{each.key} {each.names[0]}")}
    return keys <= words("answer_keys", "valuing", "key_fillers") | {*words_in(known)}
