"""Names a flat colour. On a border between names, it gets both."""

import colorsys

import numpy as np

# Hue in degrees. The bands overlap where people differ.
_BANDS = {
    "red": (338, 17),
    "orange": (13, 46),
    "yellow": (43, 72),
    "green": (68, 188),
    "blue": (172, 262),
    "purple": (256, 316),
    "pink": (298, 342),
}


def names_of(colour: np.ndarray) -> frozenset[str]:
    hue, saturation, value = colorsys.rgb_to_hsv(*(np.asarray(colour, float) / 255))
    chroma, names = saturation * value, set()
    if chroma < 0.16:
        greys = {"black": value < 0.3, "grey": 0.2 < value < 0.92, "white": value > 0.86}
        names = {name for name, fits in greys.items() if fits}
    if chroma < 0.09:
        return frozenset(names)
    hue *= 360
    hues = {n for n, (low, high) in _BANDS.items() if (hue - low) % 360 <= (high - low) % 360}
    if "pink" in hues and value < 0.7:
        hues = {"purple"} if hue < 325 else {"purple", "red"}
    elif "red" in hues and saturation < 0.55 and value > 0.7:
        hues = {"pink"} if saturation < 0.35 else hues | {"pink"}
    elif "red" in hues and value < 0.68 and saturation < 0.85 and hue < 20:
        hues.add("brown")
    if "orange" in hues and (value < 0.82 or saturation < 0.45):
        hues = {"brown"} if value < 0.68 else hues | {"brown"}
    if "yellow" in hues and value < 0.65:
        hues |= {"green", "brown"}
    return frozenset(names | hues)
