import pytest

from tests.fakes import IMAGE, drawing, scene, see_everywhere
from veridical import Guard, Settings, VeridicalError


@pytest.fixture(autouse=True)
def one_dog(monkeypatch):
    see_everywhere(monkeypatch, scene("dog"))


def test_paths_bytes_and_pil_images_are_all_read(tmp_path):
    path = tmp_path / "a.png"
    path.write_bytes(IMAGE)
    for image in (path, str(path), IMAGE, drawing()):
        report = Guard().check(images=[image], question="Is there a dog?", answer="No")
        assert report.verdict == "rejected"


def test_the_report_has_the_published_fields():
    report = Guard().check(images=[IMAGE], question="How many dogs?", answer="4").model_dump()
    assert set(report) >= {
        *("schema", "id", "verdict", "answer", "original_answer", "findings", "claims"),
        *("unchecked", "extra_calls", "route_calls", "timings_ms"),
    }
    assert set(report["findings"][0]) >= {
        *("kind", "message", "strength", "choice", "span", "image", "boxes"),
    }
    [claim] = report["claims"]
    assert (claim["text"], claim["span"], claim["status"]) == ("4", (0, 1), "contradicted")


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (["no-such.png"], "no-such.png: Can't read it"),
        ([b"plain text"], "Image 0: This is no image"),
        (["https://example.invalid/a.png"], "URLs aren't read"),
        ("a.png", "images must be a list"),
        ([IMAGE], "max_image_mpx"),
    ],
    ids=["missing", "text", "url", "not a list", "large"],
)
def test_bad_images_raise_with_the_cause(images, message):
    with pytest.raises(VeridicalError, match=message):
        Guard(Settings(max_image_mpx=0.1)).check(images=images, question="Q", answer="A")
