"""The `speed` suite: what the guard costs, in real processes, beside what it is compared with."""

NAME = "speed"
DEFAULT_SAMPLES = 40
