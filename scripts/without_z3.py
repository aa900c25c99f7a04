"""Runs a `veridical` command with a solver that settles nothing, to show what Z3 is worth."""

import sys
from unittest import mock

import z3

from veridical._cli.main import main

if __name__ == "__main__":
    with mock.patch.object(z3.Solver, "check", return_value=z3.unknown):
        sys.exit(main())
