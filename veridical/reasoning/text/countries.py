"""The countries that a text names."""

import re

from veridical.perception.sources.layout.countries import COUNTRIES

_NAMES = {
    name.lower(): country for country, names in COUNTRIES.items() for name in (country, *names)
}
_ANY = re.compile(rf"\b({'|'.join(map(re.escape, sorted(_NAMES, key=len, reverse=True)))})(?!\w)")


def countries_in(text: str) -> set[str]:
    return {_NAMES[name] for name in _ANY.findall(text.lower())}
