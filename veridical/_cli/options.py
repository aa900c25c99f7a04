"""The flags that set `Settings`, shared by the subcommands."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Literal, get_args, get_origin

from veridical.guard.settings import Settings, load_settings


def add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "settings", "from these flags, then VERIDICAL_<NAME>, then the TOML file"
    )
    group.add_argument("--config", type=Path, metavar="FILE", help="a TOML file of settings")
    for name, field in Settings.model_fields.items():
        is_choice = get_origin(field.annotation) is Literal
        group.add_argument(
            "--" + name.replace("_", "-"),
            choices=get_args(field.annotation) if is_choice else None,
            metavar=None if is_choice else "X",
            help=f"{field.description} (default: {field.default or 'none'})",
        )


def add_ray(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ray",
        type=between(1, 1024),
        metavar="N",
        help="work on N Ray workers: at RAY_ADDRESS, or else on this machine",
    )


def between(low: int, high: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"give a whole number from {low} to {high}")
        return int(text)

    return whole_number


def settings_of(args: argparse.Namespace) -> Settings:
    flags = {name: getattr(args, name) for name in Settings.model_fields}
    return load_settings(args.config, {k: value for k, value in flags.items() if value is not None})
