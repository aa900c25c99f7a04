"""A name for a file's content."""

import hashlib
from functools import lru_cache


@lru_cache(maxsize=4)
def digest(data: bytes) -> bytes:
    """The newest are kept, so that a PDF isn't hashed anew for each page."""
    return hashlib.sha256(data).digest()
