"""What more perception could do for these claims."""

from collections.abc import Sequence
from dataclasses import replace

from veridical.perception.needs import Needs
from veridical.perception.scene import Scene
from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import Claim, Count, Trait, atoms

_MAX_DOUBTS, _MAX_NOUNS = 4, 16


def expected_claims(question: Question) -> list[Claim]:
    """What any answer to it will be about."""
    formula = question.if_yes or question.counted
    if question.subject:
        colour = Trait(next(iter(COLOURS.values()))) if question.form == "colour" else None
        formula = Count(question.subject, trait=colour)
    return [Claim(formula, (0, 0), True)] if formula else []


def wish_for(
    claims: Sequence[Claim], scene: Scene, earlier: Needs, *, doubts_the_sure: bool = False
) -> Needs:
    """A second look all but never undoes a sure sighting, so by default those get none."""
    settled = set() if doubts_the_sure else {each.label for each in scene.objects if each.sure}
    ranked = sorted(claims, key=lambda claim: not claim.main)
    counts = [atom for claim in ranked for atom in atoms(claim.formula) if isinstance(atom, Count)]
    # Of an open kind, only that there is none can be refuted.
    decidable = [
        count for count in counts if count.kind.within or not count.low or len(counts) == 1
    ]
    labels = dict.fromkeys(label for count in decidable for label in sorted(count.kind.labels))
    coloured = [count for count in counts if count.trait and count.trait.name in COLOURS]
    nouns = dict.fromkeys(label for count in counts for label in sorted(count.kind.labels))
    return replace(
        earlier,
        objects=earlier.objects or bool(counts),
        doubts=frozenset(
            [label for label in labels if label in scene.doubtful - settled][:_MAX_DOUBTS]
        ),
        colours=frozenset(label for count in coloured for label in count.kind.labels),
        nouns=frozenset(list(nouns)[:_MAX_NOUNS] if scene.takes_nouns else ()),
    )
