"""Tells a receipt or an invoice from other pictures with numbers."""

from veridical.perception.scene import Scene
from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.judging.sums import ROLES
from veridical.reasoning.documents.pages import Page
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.reader.fields import Labels

_FITS = 0.7
_LAST_AMOUNTS = 40


def is_a_bill(scene: Scene, labels: Labels) -> bool:
    """It prints an amount with cents under a label for the total, or for the change."""
    amounts = [s for s in Page(Sheet(scene)).spots if s.places == 2 and not s.is_percent]
    fits = Fitter(labels).own([*ROLES["total"], *ROLES["change"]], amounts[-_LAST_AMOUNTS:])
    return max(fits, default=0) >= _FITS
