"""Takes a suite's trials through their arms, against the model under test."""
