import pytest

from tests.documents.papers import ASK
from veridical import Guard, Settings


@pytest.fixture(scope="session")
def check():
    guard = Guard(Settings(timeout_s=300))
    return lambda answer, *pages, question=ASK: guard.check(pages, question=question, answer=answer)
