"""Fills the templates, and inlines the styles and the script under a policy that allows no more."""

import base64
import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from veridical.benchmarks.page import gallery, marks, places, plots, tables
from veridical.benchmarks.reporting import labels
from veridical.benchmarks.reporting.results import Shown, Summary

BEGINS = rb"<!doctype html>.{0,600}<title>Veridical (?:check|audit|benchmark)</title>\s*<style>"
"""How a page that one of the commands wrote is known."""

_PACKAGE = "veridical.benchmarks.page"
_STYLES = ("base.css", "results.css", "gallery.css", "documents.css")
# UTF-8 can't hold a surrogate, and a browser hides a control character.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")

_TEMPLATES = Environment(
    loader=PackageLoader(_PACKAGE),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    gallery=gallery, labels=labels, marks=marks, places=places, plots=plots, tables=tables
)
_TEMPLATES.filters["thousands"] = "{:,}".format


def render(title: str, summary: Summary | None, cases: Sequence[Shown]) -> str:
    """The page. One case with no summary is shown large, and without filters."""
    cases = gallery.within_limit(cases)
    pictures = gallery.picture_classes(cases)
    style = "".join(map(_static, _STYLES)) + gallery.picture_rules(pictures)
    scripts = {"filter.js": len(cases) > 1, "links.js": gallery.has_documents(cases)}
    script = "".join(_static(name) for name, is_needed in scripts.items() if is_needed)
    page = _TEMPLATES.get_template("page.html").render(
        title=title,
        summary=summary,
        cases=cases,
        pictures=pictures,
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {_allow(style)}; "
        f"script-src {_allow(script)}; base-uri 'none'; form-action 'none'",
    )
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", page)


def _static(name: str) -> str:
    return (files(_PACKAGE) / "static" / name).read_text(encoding="utf-8")


def _allow(source: str) -> str:
    if not source:
        return "'none'"
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
