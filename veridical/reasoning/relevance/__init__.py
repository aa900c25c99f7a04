"""Whether an answer rests on a part of the picture that doesn't bear on the question."""
