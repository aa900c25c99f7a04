"""The countries that a text names, of those whose flags are recognised."""

from functools import cache

from veridical.perception.sources.layout.countries import COUNTRIES
from veridical.reasoning.languages.names import countries
from veridical.reasoning.languages.words import CODES, words_in
from veridical.reasoning.text.phrases import Phrase, looked_up, phrase


def countries_in(text: str, *languages: str) -> set[str]:
    """In English or these languages only: "chili" is a country in French alone."""
    names = _names(*(code for code in languages if code in CODES))
    return {country for country, is_known in looked_up(words_in(text), names) if is_known}


@cache
def _names(*languages: str) -> dict[Phrase, str]:
    english = {phrase(name): own for own, names in COUNTRIES.items() for name in (own, *names)}
    others = {phrase(name): phrase(own) for name, own in countries(*languages).items()}
    return {name: english[own] for name, own in others.items() if own in english} | english
