"""Picks the subcommand, and turns errors into one message and an exit status."""

import argparse
import io
import logging
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from veridical._errors import VeridicalError
from veridical.guard.private import scrubbed

_COMMANDS = {
    "demo": "show unguarded beside guarded answers, live from the embedded VLM",
    "serve": "run the proxy",
    "check": "judge an answer that you already have",
    "bench": "measure guarded against unguarded answers, on any model",
    "report": "rebuild the summary and the HTML page from a log",
    "calibrate": "fit the detector's thresholds to labelled photos",
    "models": "put the guard's models in a folder, for a host with no network or no torch",
    "doctor": "check the install, and whether images reach a model",
}
BAD_USE = 2
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="veridical", description="A guardrail for vision-language models."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in _COMMANDS.items()
    }
    if not argv or argv[0] not in _COMMANDS:
        parser.parse_args(argv)  # Prints the help or the mistake, and exits.

    set_up_output()
    try:
        # Only the chosen command is imported, which keeps --help quick.
        command = import_module(f"veridical._cli.{argv[0]}")
        command.configure(parsers[argv[0]])
        status = int(command.run(parsers[argv[0]].parse_intermixed_args(argv[1:])))
        print(end="", flush=True)  # So that a full disk is met here, and not at exit.
        return status
    except VeridicalError as error:
        print(f"veridical: {error}", file=sys.stderr)
        return BAD_USE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # As in `veridical check --cases F | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BAD_USE
    except BaseException as error:  # Python would exit with 1, which means "rejected".
        if isinstance(error, SystemExit) and not (error.code == 1 or isinstance(error.code, str)):
            raise
        if isinstance(error.__context__, BrokenPipeError):  # Rich exits on one.
            return BAD_USE
        if sys.flags.dev_mode:
            traceback.print_exc()
        print(f"veridical: {argv[0]} {_crash(error)}", file=sys.stderr)
        return BAD_USE


def _crash(error: BaseException) -> str:
    said = " ".join(scrubbed("".join(traceback.format_exception_only(error))).split())[:300]
    place = traceback.extract_tb(error.__traceback__)[-1]
    cure = "Mend that" if isinstance(error, OSError | MemoryError) else "Try `veridical doctor`"
    return (
        f"stopped on {said.rstrip('.')} ({Path(place.filename).name}, line {place.lineno}). "
        f"{cure}, or set PYTHONDEVMODE=1 for the traceback."
    )


def set_up_output() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("veridical")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    # It logs every retry, and we report the outcome. Its progress bars stay.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
