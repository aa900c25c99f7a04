"""COCO's instance annotations, as one record of counts a photo."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from veridical._errors import InputError
from veridical.benchmarks.data.records import Record


def read(path: Path, document: dict[str, Any]) -> list[Record]:
    counts: defaultdict[object, Counter[str]] = defaultdict(Counter)
    crowds: defaultdict[object, set[str]] = defaultdict(set)
    try:
        names = {category["id"]: category["name"] for category in document["categories"]}
        for annotation in document["annotations"]:
            name = names[annotation["category_id"]]
            counts[annotation["image_id"]][name] += 1
            if annotation.get("iscrowd"):
                crowds[annotation["image_id"]].add(name)
        return [
            Record.of(
                f"{path}, image {image['id']}",
                {
                    "id": image["id"],
                    "image": image["file_name"],
                    "counts": dict(counts[image["id"]]),
                    "count_unreliable": list(crowds[image["id"]]),
                }.items(),
            )
            for image in document["images"]
        ]
    except (KeyError, TypeError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(
            f"Can't read {path} as COCO's instance annotations: {reason}. Give a file such as "
            "instances_val2017.json, with images, annotations and categories."
        ) from error
