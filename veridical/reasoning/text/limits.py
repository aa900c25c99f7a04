"""How much of an answer is read. Past any of these the report says `too_long`."""

MAX_CHARACTERS = 500_000
MAX_SENTENCE_CHARACTERS = 4_000
MAX_JSON_DEPTH = 50
MAX_CLAIMS = 10_000
MAX_DISTINCT_THINGS = 500
"""Distinct claims about things. They are solved together, so each slows the others."""
MAX_PAGE_LINES = 3_000
"""Lines of text in one image."""
MAX_SENTENCES = 1_000
"""Distinct sentences and strings that go through the reader."""
