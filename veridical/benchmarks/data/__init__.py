"""What `--data` names, as rows. The formats are in docs/data.md."""

from pathlib import Path

from veridical._errors import InputError
from veridical.benchmarks.data import distract, documents, vlmevalkit
from veridical.benchmarks.data.files import read
from veridical.benchmarks.data.locate import locate
from veridical.benchmarks.data.pictures import Pictures
from veridical.benchmarks.data.rows import to_rows
from veridical.benchmarks.items import Row

__all__ = ["load"]


def load(spec: str, images: Path | None = None) -> list[Row]:
    """Reads a file, a folder or a hub data set. `images` is a folder of the files that it names."""
    if images is not None:
        images = images.expanduser()
        if not images.is_dir():
            raise InputError(f"--images {images} isn't a folder. Name the one with the images.")
    folder = Path(spec).expanduser()
    if not (records := documents.in_folder(folder) if spec.strip() else []):
        paths = locate(spec)
        folder = paths[0].parent
        records = distract.join([record for path in paths for record in read(path)], folder)
    if not records:
        raise InputError(f"{spec} has no rows. Add a question to it, or name another file.")
    pictures = Pictures(folder, images, records)
    rows = to_rows(vlmevalkit.with_images(records, pictures), pictures)
    pictures.require_all(spec)
    return rows
