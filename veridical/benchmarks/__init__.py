"""Guarded against unguarded: suites, the runner, metrics and the report."""
