"""The suites. Each is one file, listed here."""

from veridical.benchmarks.suites import claims, culture, distraction, mirage
from veridical.benchmarks.suites.base import Suite

SUITES: dict[str, Suite] = {
    "mirage": mirage.SUITE,
    "distraction": distraction.SUITE,
    "culture": culture.SUITE,
    "claims": claims.SUITE,
}
