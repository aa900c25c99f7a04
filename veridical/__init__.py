"""A guardrail that checks what a vision-language model says against the image it was sent.

The names in `__all__` are the public API. So are those of `veridical.plugins`, and
`veridical.litellm.VeridicalGuardrail`. Every other module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from veridical._errors import VeridicalError
    from veridical.guard.guard import Guard
    from veridical.guard.report import Finding, Report
    from veridical.guard.sdk import wrap
    from veridical.guard.sdk.reports import report_of
    from veridical.guard.settings import Settings

__all__ = ["Finding", "Guard", "Report", "Settings", "VeridicalError", "report_of", "wrap"]

# Imported on first use, so that `veridical --help` loads no library.
_HOMES = {
    "Finding": "veridical.guard.report",
    "Guard": "veridical.guard.guard",
    "Report": "veridical.guard.report",
    "Settings": "veridical.guard.settings",
    "VeridicalError": "veridical._errors",
    "report_of": "veridical.guard.sdk.reports",
    "wrap": "veridical.guard.sdk",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'veridical' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
