"""Tables, a receipt and a chart, as scenes that are laid out by hand."""

from veridical.perception.scene import Scene, TextLine
from veridical.perception.sources.plots.data import Level, Plot


def line(text, x, y):
    """A "?" at its end says that it was read unsurely."""
    sure = not text.endswith("?")
    box = (x, y, x + 10 * len(text), y + 20)
    return TextLine(text=text.rstrip("?"), box=box, score=0.99 if sure else 0.7, sure=sure)


def grid(*rows, **more):
    lines = [
        line(text, 20 + 200 * column, 20 + 40 * at)
        for at, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    ]
    return Scene(width=800, height=800, lines=tuple(lines), **more)


def dated(date):
    """A receipt."""
    return grid(
        ["CORNER SHOP"],
        [f"{date} 10:15"],
        ["Bread", "12.00"],
        ["Soap", "6.40"],
        ["Subtotal", "18.40"],
        ["Tax", "1.10"],
        ["TOTAL", "19.50"],
        ["Cash", "50.00"],
        ["Change", "30.50"],
        is_photo=True,
    )


LIST = grid(["Orders"], ["March", "40"], ["April", "25"], ["June", "72"], ["July", "50"])
TABLE = grid(
    ["City", "Sales", "Costs"],
    ["Oslo", "1,250", "310"],
    ["Lima", "840", "12.5"],
    ["Perth", "2.4k", "77"],
)
RECEIPT = dated("03/04/2021")
CURVE = Scene(
    width=600,
    height=400,
    lines=(line("Visitors (in millions)", 100, 0), line("Year", 200, 380)),
    plot=Plot(
        ticks=(),
        box=(50, 30, 550, 350),
        extent=10,
        error=0.1,
        lowest=(2, 2),
        highest=(8, 8),
        spans=((2, 8),),
        is_single=True,
        levels=tuple(
            Level(label=year, box=(0, 0, 9, 9), spans=((value, value),))
            for year, value in {"2018": 2, "2019": 8, "2020": 5}.items()
        ),
    ),
)
