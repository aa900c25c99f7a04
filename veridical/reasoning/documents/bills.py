"""Tells a receipt or an invoice from other pictures with numbers."""

from veridical.perception.scene import Scene
from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.binding.roles import Amounts
from veridical.reasoning.documents.pages import Page
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.reader.fields import Labels


def is_a_bill(scene: Scene, labels: Labels) -> bool:
    """It prints an amount with cents as its total, or as the cash and the change."""
    with_cents = [s for s in Page(Sheet(scene)).spots if s.places == 2 and not s.is_percent]
    roles = {role for own in Amounts(with_cents, Fitter(labels)).roles.values() for role in own}
    return "total" in roles or {"tendered", "change"} <= roles
