import pytest

from tests.fakes import IMAGE
from veridical import VeridicalError
from veridical.benchmarks import data
from veridical.benchmarks.reporting import bclean
from veridical.benchmarks.suites import SUITES


@pytest.fixture
def items(tmp_path):
    (tmp_path / "a.png").write_bytes(IMAGE)
    (tmp_path / "q.csv").write_text("id,image,question,answer\na,a.png,Who?,Al\nb,a.png,Why?,No")
    return SUITES["mirage"].items(data.load(str(tmp_path / "q.csv"), None), 0, None)


def test_a_set_of_ours_is_replaced(tmp_path, items):
    for kept in (["a", "b"], [], ["a"], ["b"]):
        bclean.write_set(tmp_path / "set", items, kept)
    assert [row.id for row in data.load(str(tmp_path / "set"), None)] == ["b"]


def test_a_set_of_the_user_s_is_left_alone(tmp_path, items):
    own = '{"id":"a","images":["images/dog.png"],"question":"Who?"}'
    (tmp_path / "items.jsonl").write_text(own)
    with pytest.raises(VeridicalError, match="left alone"):
        bclean.write_set(tmp_path, items, ["a"])
    assert (tmp_path / "items.jsonl").read_text() == own
    assert not (tmp_path / "images").exists()
