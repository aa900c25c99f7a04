"""`veridical calibrate`."""

import argparse
import math
from pathlib import Path

from rich.console import Console
from rich.progress import track

from veridical._cli.options import add_settings, settings_of
from veridical._files import Output
from veridical.benchmarks import data, fitting
from veridical.benchmarks.reporting.results import Figure
from veridical.guard.reading import reader_in
from veridical.perception.sources.objects.calibration import Calibration, to_toml
from veridical.perception.sources.objects.detector import open_detector

_BEGINS = rb'schema = \d+\s+detector = "[^\n]*\s+absent_below = '


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", required=True, metavar="D", help="photos with counts, or yes/no questions")
    add("--images", type=Path, metavar="DIR", help="where the images that --data names are")
    add(
        "--false-alarms",
        type=_share,
        default=0.03,
        metavar="SHARE",
        help="of right answers, the share that may be contradicted (default: %(default)s)",
    )
    add("--limit", type=_count, metavar="N", help="photos to use (default: all)")
    add("--out", type=Path, required=True, metavar="FILE", help="the TOML file to write")
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    settings, out = settings_of(args), args.out.expanduser()
    file = Output(out, _BEGINS, "Change --out.")
    file.require_room()
    rows = data.load(args.data, args.images)
    photos = fitting.photos_of(rows, reader_in(settings.models))[: args.limit]
    detector = open_detector(settings.detector, settings.device, None, settings.models)
    console = Console(stderr=True)
    shown = track(photos, "Detecting", console=console, disable=not console.is_terminal)
    sightings = [each for photo in shown if (each := fitting.sight(photo, detector))]
    if left_out := len(photos) - len(sightings):
        print(
            f"Left out {left_out} of {len(photos)} images: they aren't ordinary photos, or the "
            "detector knows none of their labels."
        )
    fitted, tested = sightings[::2], sightings[1::2]
    calibration, notes = fitting.fit(fitted, args.false_alarms)
    file.write(to_toml(calibration, settings.detector).encode())

    print(
        f"Fitted on {len(fitted)} photos: absent below {calibration.absent_below}, sure from "
        f"{calibration.sure_from}. Labels whose miss is evidence: {len(calibration.labels)}.\n"
        f'On the other {len(tested)}, answers to "Is there one?", with 95% intervals:\n'
    )
    print(f"{'answer':8}{'wrong ones caught':32}false alarms")
    for answer, rates in fitting.rates(tested, calibration).items():
        print(f"{answer:8}{_shown(rates.caught):32}{_shown(rates.false_alarms)}")
    if Calibration.of(settings.detector).labels:
        notes.append("The file replaces this detector's built-in calibration and its second look.")
    print("", *notes, f"Wrote {out}. Use it with --calibration.", sep="\n")
    return 0


def _shown(figure: Figure) -> str:
    if figure.value is None:
        return "- n=0"
    return f"{figure.value:.1%} ({figure.low:.0%} to {figure.high:.0%}) n={figure.n}"


def _share(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0.0001 <= value <= 0.5:
        raise argparse.ArgumentTypeError("give a share from 0.0001 to 0.5, such as 0.03 for 3%")
    return value


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) >= 2):
        raise argparse.ArgumentTypeError("give a whole number, 2 or more")
    return int(text)
