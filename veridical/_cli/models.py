"""`veridical models`."""

import argparse
from pathlib import Path

from veridical._cli.options import add_settings, settings_of
from veridical._errors import InputError
from veridical._models import fetch
from veridical.perception.models import bundle, encoder, matcher
from veridical.perception.models.export import exported
from veridical.perception.sources.objects.detector import is_exported


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty one")
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    folder, detector = args.folder.expanduser(), settings_of(args).detector
    try:
        bundle.require_room(folder)
        if not is_exported(detector):
            raise InputError(
                f"The detector {detector} runs in torch, so it can't go in the folder. Make that "
                "with the default detector, and copy this one's own files beside it."
            )
        parts: dict[bundle.Part, dict[str, Path]] = {
            "encoder": {name: fetch(encoder.MODEL, name) for name in encoder.FILES},
            "detector": {file.name: file for file in exported(detector).iterdir()},
            "matcher": {file.name: file for file in matcher.export().iterdir()},
        }
        bundle.write(folder, detector, parts)
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror or error}.") from error
    print(f"The models are in {folder}. Use them with --models or VERIDICAL_MODELS.")
    return 0
