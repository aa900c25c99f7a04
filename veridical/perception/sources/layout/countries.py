"""The countries whose flags are recognised."""

import tomllib
from importlib.resources import files

COUNTRIES: dict[str, list[str]] = tomllib.loads(
    files(__package__).joinpath("countries.toml").read_text(encoding="utf-8")
)
