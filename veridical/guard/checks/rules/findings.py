"""Words a rule's outcome, for the caller and for the model."""

from collections.abc import Mapping, Sequence

from veridical.guard.checks.result import Assessment, Fault
from veridical.guard.report import CheckedClaim, Finding, Unchecked
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.blame import MAX_NAMED, Culprit
from veridical.reasoning.rules.decide import Outcome
from veridical.reasoning.rules.tree import Rule
from veridical.reasoning.text.quoting import quoted


def left_open(rules: Sequence[Rule], why: str, code: str, is_undecided: bool) -> Assessment:
    why = why[0].lower() + why[1:].removesuffix(".")
    messages = (f"The rule {quoted(rule.name)} is undecided: {why}." for rule in rules)
    unchecked = tuple(Unchecked(code=code, message=message) for message in messages)
    return Assessment(unchecked=unchecked, undecided=unchecked if is_undecided else ())


def fault(
    rule: Rule,
    outcome: Outcome,
    values: AnswerValues,
    claims: Mapping[str, CheckedClaim],
    image: int | None,
) -> Fault:
    """For a broken rule. `image` is the one whose things it read."""
    culprits = outcome.culprits
    named = [words for each in culprits[:MAX_NAMED] for words in each.words]
    named = [*dict.fromkeys(named), *["and more"] * (len(culprits) > MAX_NAMED)]
    facts, afterword = "; ".join([*outcome.reasons, *named]), ""
    if outcome.fixed:
        part, value = outcome.fixed
        part = "the answer" if part == "answer" else part
        facts = ", so ".join(filter(None, ["; ".join(outcome.reasons), f"{part} must be {value}"]))
        afterword = f" But {'; '.join(named)}." if named else ""
    because = f": {facts}" if facts else ""
    is_unconfirmed = any(each.is_unconfirmed for each in culprits)
    subject = "image" if outcome.is_hopeless and rule.reads_picture else "answer"
    verb = "doesn't meet" if is_unconfirmed else "breaks"
    finding = Finding(
        kind="rule_violation",
        strength="sure" if outcome.is_sure else "doubt",
        message=f"The {subject} {verb} the rule {quoted(rule.name)}{because}.{afterword}",
        image=image,
        boxes=list(outcome.boxes),
        tool_call=values.tool_call,
    )
    finding = _placed(finding, culprits[0], values, claims) if culprits else finding
    if outcome.is_hopeless:
        return Fault(finding, rule=rule.name)
    if outcome.is_sure and not is_unconfirmed:
        evidence = f"the rule {quoted(rule.name)} was broken{because}"
        return Fault(finding, evidence=evidence, rule=rule.name)
    # The value may be right. A model that heard of a fault would change it, or leave it out.
    return Fault(finding, subject=_to_look_at(rule, culprits), rule=rule.name)


def _placed(
    finding: Finding, culprit: Culprit, values: AnswerValues, claims: Mapping[str, CheckedClaim]
) -> Finding:
    update: dict[str, object] = {}
    if part := culprit.part:
        update = {"path": part.pointer, "span": values.span_of(part)}
    places = (culprit.print, claims.get(part.pointer) if part else None)
    place = next((each for each in places if each and each.boxes), None)
    if place and not finding.boxes:
        update |= {"image": place.image, "page": place.page, "boxes": list(place.boxes)}
    return finding.model_copy(update=update)


def _to_look_at(rule: Rule, culprits: Sequence[Culprit]) -> str:
    parts = (part for each in culprits if each.is_unconfirmed or each.print for part in each.parts)
    keys = dict.fromkeys(quoted(part.column[-1]) for part in parts if part.column)
    printed = [f"what is printed for {', '.join(keys)}"] if keys else []
    things = sorted(f"each {kind.name}" for kind in rule.kinds)
    return " and ".join([*things, *printed]) or "what is printed"
