"""The suites. Each is one file here, named for it, that defines `SUITE`."""

from importlib import import_module
from pkgutil import iter_modules

from veridical.benchmarks.suites.base import Suite

_MODULES = {each.name: import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__)}
SUITES: dict[str, Suite] = {
    name: module.SUITE for name, module in _MODULES.items() if hasattr(module, "SUITE")
}
