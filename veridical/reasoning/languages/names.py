"""The names of months, days and countries, in lower case, from the Unicode locale data."""

from functools import cache

from babel import Locale


@cache
def months(*languages: str, widths: tuple[str, ...] = ("abbreviated", "wide")) -> dict[str, int]:
    """Where two languages have one name, the later one's meaning stands."""
    return {
        name.lower().rstrip("."): number
        for language in languages
        for width in widths
        for number, name in Locale(language).months["format"][width].items()
    }


@cache
def weekdays(*languages: str) -> dict[str, str]:
    """Each with its short English name."""
    english = Locale("en").days["format"]["abbreviated"]
    return {
        name.lower(): english[number]
        for language in languages
        for number, name in Locale(language).days["format"]["wide"].items()
    }


@cache
def countries(*languages: str) -> dict[str, str]:
    """Each with its English name."""
    english = Locale("en").territories
    return {
        name.lower(): english[code]
        for language in reversed(languages)
        for code, name in Locale(language).territories.items()
    }
