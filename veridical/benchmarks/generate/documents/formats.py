"""An answer's data, written out as a model writes it."""

import csv
import json
from html import escape
from io import StringIO
from typing import Any, Literal

Format = Literal["JSON", "Markdown", "HTML", "CSV", "text"]


def written(data: Any, form: Format, *, is_fenced: bool = False, indent: int | None = 2) -> str:
    """A table is a list of rows with the same keys, and a text a list of paragraphs."""
    if form == "text":
        return "\n\n".join(data)
    text = (
        json.dumps(data, ensure_ascii=False, indent=indent)
        if form == "JSON"
        else _table(data, form)
    )
    return f"```{form.lower()}\n{text}\n```" if is_fenced else text


def schema_of(data: Any, descriptions: dict[str, str]) -> dict[str, Any]:
    if isinstance(data, list):
        # The first row may have an empty cell, which says nothing of the column's type.
        row = {k: next((r[k] for r in data if r[k] is not None), None) for k in data[0]}
        return {"type": "array", "items": schema_of(row, descriptions)}
    if not isinstance(data, dict):
        names = {bool: "boolean", int: "number", float: "number"}
        return {"type": [names.get(type(data), "string"), "null"]}
    properties = {
        key: schema_of(child, descriptions)
        | ({"description": descriptions[key]} if key in descriptions else {})
        for key, child in data.items()
    }
    return {"type": "object", "properties": properties, "required": list(data)}


def _table(rows: list[dict[str, Any]], form: Format) -> str:
    head = list(rows[0])
    body = [["" if cell is None else str(cell) for cell in row.values()] for row in rows]
    if form == "Markdown":
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
    if form == "HTML":
        lines = [
            "<tr>"
            + "".join(f"<{tag}>{escape(cell, quote=False)}</{tag}>" for cell in row)
            + "</tr>"
            for tag, row in (("th", head), *(("td", row) for row in body))
        ]
        return "\n".join(["<table>", *lines, "</table>"])
    file = StringIO()
    csv.writer(file, lineterminator="\n").writerows([head, *body])
    return file.getvalue().rstrip("\n")
