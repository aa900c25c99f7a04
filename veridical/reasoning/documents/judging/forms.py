"""What stands around a value may make it another one, or the same one in another form."""

import re
from collections.abc import Sequence
from decimal import Decimal

from rapidfuzz.distance import LCSseq

from veridical.reasoning.documents.pages import Page
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.names import countries
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import CODES, SCALES, ends, has, words, words_in
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.text.amounts import CURRENCY_SIGNS, currencies_in
from veridical.reasoning.text.numbers import CENTS

_CLOCK = re.compile(r"(?<![\d.,])(\d\d?)[:h](\d\d)(?![\d.,]\d)(?::\d\d)? ?([AaPp](?=\.?[Mm]\b))?")
_PART_OF_A_DATE = re.compile(r"\d{4}[-/]\d\d?|\d\d?/\d{4}|\d{4}-?[QW]\d\d?")
_MASK = re.compile(r"[*•#]{2}|[Xx]{3}")
_GOES_ON = re.compile(r"[-–/:h)]? ?\(?\d|[½¼¾]| ?[½¼¾]")
_LEADS_UP = re.compile(r"\d\)?[-–/: ]? ?$")
_UNIT = re.compile(r" ?([^\W\d_]+)")
_TELLING_SIGNS = re.compile(r"[<>≤≥@]|(?<=[^\W\d])[-+−]$")
_THOUSAND = 1000


def is_qualified(value: FieldValue, spot: Spot) -> bool:
    """Its characters are printed, but with a scale, a unit, a sign or a "not" that it lacks."""
    before, after = spot.before, spot.after
    if value.date or _CLOCK.fullmatch(value.text):
        said, printed = _minutes(value.text), _minutes(spot.text + after)
        return bool(said - {0}) and not said <= (
            _minutes(spot.sheet.row_text(spot.row)) if value.date else printed
        )
    if spot.kind == "number":
        said_unit, unit = _unit(value.text.lstrip("-+ ").lstrip("0123456789.,' ")), _unit(after)
        is_measured = {said_unit, unit} <= words("units") and said_unit != unit
        is_a_fraction = re.match(r" \d/\d\b| ?[½¼¾]", after)
        is_bounded = re.search(r"[<>≤≥] ?$", before)
        is_scaled = unit in SCALES and unit != said_unit and (after[0] != " " or len(unit) > 1)
        is_scaled &= len(unit) > 1 or spot.places != 2  # A till's letter for the tax.
        return bool(is_measured or is_a_fraction or is_bounded or is_scaled) or _is_other_money(
            value, spot
        )
    printed_text = (
        f"{before[-1:].strip()}{spot.text}{after[:1] if not after[1:2].isalnum() else ''}".strip()
    )
    has_dots = "@" in value.text or re.fullmatch(r"\d+(?:\.\d+){2,}", value.text)
    if has_dots and spot.is_exact and value.text.lower() not in spot.cell.line.text.lower():
        return len(spot.parts) == 1
    are_signs_other = {*_TELLING_SIGNS.findall(value.text)} - {*printed_text, *before[-2:]}
    return bool(are_signs_other and spot.is_exact) or (
        ends(before, "value_negators") and not before.rstrip().lower().endswith(("no", "no."))
    )


def may_be_restated(value: FieldValue, spot: Spot, is_a_slip: bool) -> bool:
    """It isn't what is printed there, but may mean the same."""
    text, printed = value.text, folded(spot.text)
    if _MASK.search(text) or _PART_OF_A_DATE.fullmatch(text) or _is_a_clock(value, spot):
        return True
    if value.kind == "text":
        return not is_a_slip and _may_be_a_name_for(value, spot)
    said = value.letters
    short, long = sorted((said.lstrip("0"), printed.lstrip("0")), key=len)
    is_a_piece = bool(short) and (long.startswith(short) or long.endswith(short))
    is_a_fragment = bool(_GOES_ON.match(spot.after) or _LEADS_UP.search(spot.before))
    if not (value.numbers and spot.values):
        is_padded = re.sub(r"(?<=\D)0+", "", said) == re.sub(r"(?<=\D)0+", "", printed)
        is_cut = is_a_piece and len(long) - len(short) > 1
        return (
            is_padded
            or is_cut
            or (is_a_fragment and not is_a_slip and not spot.date)
            or _is_a_range(spot)
        )
    if not (spot.is_exact or spot.places) and any(a * CENTS in spot.values for a in value.numbers):
        return True  # OCR lost its point.
    if any(_is_rescaled(a, b) for a in value.numbers for b in spot.values):
        return True
    unit, names = _unit(spot.after), " ".join(value.names)
    has_a_unit = (len(unit) > 1 and unit not in words("currencies")) or (
        unit in words("units") and not spot.places
    )
    is_other_unit = has_a_unit and unit not in {*words_in(f"{names} {text}")}
    is_in_a_unit = has(names, "units", "periods") and not {*words_in(names)} & {
        *words_in(spot.sheet.row_text(spot.row))
    } & words("units", "periods")
    is_converted = is_other_unit or is_in_a_unit or (unit in SCALES and spot.places != 2)
    return (
        (_is_other_money(value, spot) and not is_a_slip)
        or (is_a_fragment and not spot.places)
        or (is_converted and not is_a_slip)
    )


def may_be_hidden(value: FieldValue, pages: Sequence[Page]) -> bool:
    """It is nowhere as it stands, but is masked, is a part of a code, or is in another script."""
    texts = [page.words.along.text for page in pages]
    is_romanised = value.kind == "text" and value.letters.isascii() and any(map(is_unspaced, texts))
    return bool(_MASK.search(value.text)) or is_romanised or any(value.letters in t for t in texts)


def _unit(text: str) -> str:
    match = _UNIT.match(text)
    return (match[1][0] if is_unspaced(match[1]) else match[1].lower()) if match else ""


def _minutes(text: str) -> set[int]:
    """Of each time of day in it, since midnight."""
    return {
        (int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)) * 60 + int(minute)
        for hour, minute, half in _CLOCK.findall(text)
    }


def _is_a_clock(value: FieldValue, spot: Spot) -> bool:
    """A time may be in another notation or zone, which may also move its date."""
    if value.date:
        return bool(_minutes(value.text) - {0})
    around = spot.before[-3:] + spot.text + spot.after[:7]
    if not (printed := _minutes(around)):
        return bool(_CLOCK.fullmatch(value.text))
    said = _minutes(value.text)
    return not said or {m % 60 for m in said} <= {m % 60 for m in printed}


def _is_a_range(spot: Spot) -> bool:
    return bool(spot.date and re.search(r"\d\.? ?[-–] ?$", spot.before))


def _is_rescaled(said: Decimal, printed: Decimal) -> bool:
    """In thousands or millions, and perhaps rounded."""
    for scale in (_THOUSAND, 10_000, _THOUSAND**2, 10_000**2, _THOUSAND**3):
        for small, large in ((said, printed), (printed, said)):
            step = Decimal(1).scaleb(min(0, int(small.normalize().as_tuple().exponent)))
            if small and abs(large / scale - small) <= step / 2:
                return True
    return False


def _is_other_money(value: FieldValue, spot: Spot) -> bool:
    """The value, its key or its description names a currency, and the page only others."""
    said = currencies_in(" ".join((value.text, *value.names))) & CURRENCY_SIGNS
    if not said:
        return False
    shown = currencies_in(" ".join(line.text for line in spot.sheet.lines)) & CURRENCY_SIGNS
    return bool(shown) and said.isdisjoint(shown)


def _may_be_a_name_for(value: FieldValue, spot: Spot) -> bool:
    """A country's code, a name in another script, or one that is spelt out or shortened."""
    short, long = sorted((value.letters, folded(spot.text)), key=len)
    firsts = [folded(each.split()[0]) for each in (value.text, spot.text)]
    first, longer = sorted(firsts, key=len)
    is_shortened = first[:1] == longer[:1] and LCSseq.similarity(first, longer) == len(first) > 2
    country = countries(*CODES).get(spot.text.lower())
    is_a_country = bool(country) and (
        len(short) <= 3 or countries(*CODES).get(value.text.lower()) == country
    )
    return is_shortened or is_a_country or short.isascii() != long.isascii()
