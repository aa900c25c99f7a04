"""What is particular to VLMEvalKit's tables: it leaves out the rows that have no image."""

import logging
from dataclasses import replace

from veridical.benchmarks.data.pictures import Pictures
from veridical.benchmarks.data.records import IMAGE, NUMBERED_IMAGES, Record, fold

_NO_VALUE = ("", "nan", "-nan", "na", "n/a", "#na", "#n/a", "<na>", "null", "none")  # As in pandas.


def with_images(records: list[Record], pictures: Pictures) -> list[Record]:
    """Says how many were skipped. A table with no image at all is one of questions alone."""
    by_index = {record.text("index"): record for record in records if record.get("index")}
    kept, skipped, has_images = list[Record](), list[Record](), False
    for record in records:
        if _is_empty(record, by_index):
            record = replace(record, fields=record.fields | {"image": ""})
            if not pictures.finds(record, (*IMAGE, *NUMBERED_IMAGES)):
                (skipped if record.flag("needs_image") is None else kept).append(record)
                continue
        kept.append(record)
        has_images = True
    if not has_images:
        return records
    if skipped:
        message = "Skipped %d of %d rows, which have no image. The first is %s."
        logging.getLogger("veridical").warning(
            message, len(skipped), len(records), skipped[0].where
        )
    return kept


def _is_empty(record: Record, by_index: dict[str, Record]) -> bool:
    """Whether its image's cell is, or that of the row that it names."""
    cell = record.fields.get("image", record.fields.get(fold("image_path")))
    if isinstance(cell, str) and (holder := by_index.get(cell.strip())):
        cell = holder.fields.get("image")
    return record.has("index") and isinstance(cell, str) and cell.strip().casefold() in _NO_VALUE
