"""What more perception could do for these claims."""

from collections.abc import Sequence
from dataclasses import replace

from veridical.perception.scene import Scene
from veridical.perception.wish import Wish
from veridical.reasoning.claims import Claim, Count, atoms
from veridical.reasoning.vocabulary import COLOURS

_MAX_DOUBTS, _MAX_NOUNS = 4, 16


def wish_for(claims: Sequence[Claim], scene: Scene, earlier: Wish) -> Wish:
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
        doubts=frozenset([label for label in labels if label in scene.doubtful][:_MAX_DOUBTS]),
        colours=frozenset(label for count in coloured for label in count.kind.labels),
        nouns=frozenset(list(nouns)[:_MAX_NOUNS] if scene.takes_nouns else ()),
    )
