import json
from random import Random

import pytest
from PIL import Image

from veridical._cli import calibrate
from veridical._cli.main import main
from veridical.benchmarks import fitting
from veridical.perception.sources.objects.calibration import Candidate, load_calibration
from veridical.perception.sources.quality import statistics

BOX = (0, 0, 90, 90)


def things(number):
    pets = ["dog"] if number % 2 else ["cat"]
    return pets + ["hat"] * (number % 3 == 0) + ["bus"] * (number == 7)


class Stub:
    """Tells photos apart by their red. It names hats, and never finds one."""

    labels = ("dog", "cat", "hat", "bus", "zebra")

    def detect(self, picture, nouns=()):
        number = picture.pixels.getpixel((0, 0))[0]
        random = Random(number)
        ranges = {True: (0.5, 1), False: (0, 0.2)}
        return [
            Candidate(label, random.uniform(*ranges[label in things(number)]), BOX)
            for label in ("dog", "cat", "bus")
        ]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(calibrate, "open_detector", lambda *_: Stub())
    monkeypatch.setattr(statistics, "is_photo", lambda _: True)
    monkeypatch.setattr(statistics, "is_colourful", lambda _: True)
    monkeypatch.chdir(tmp_path)

    def run(rows, *flags):
        for name in {row["image"] for row in rows}:
            Image.new("RGB", (128, 128), (int(name[:-4]), 0, 0)).save(name)
        (tmp_path / "d.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return main(
            ["calibrate", "--data", "d.jsonl", "--detector", "a/b", "--out", "c.toml", *flags]
        )

    return run


COUNTED = [{"image": f"{n}.png", "counts": dict.fromkeys(things(n), 1)} for n in range(100)]
ASKED = [
    {"image": f"{n}.png", "question": f"Is there a {pet}?", "truth": truth}
    for n in range(100)
    for pet in ("dog", "cat")
    for truth in ["yes" if pet in things(n) else "no"]
]


@pytest.mark.parametrize("rows", [COUNTED, ASKED], ids=["counts", "questions"])
def test_only_labels_that_are_covered_and_found_can_be_ruled_out(run, rows, tmp_path, capsys):
    assert run(rows) == 0
    fitted = load_calibration(tmp_path / "c.toml", "a/b")
    assert fitted.labels == ["cat", "dog"]
    assert 0.2 < fitted.absent_below <= fitted.sure_from < 0.5
    assert "100.0% (93% to 100%) n=50" in capsys.readouterr().out


def test_with_few_present_things_no_miss_is_evidence(run, tmp_path, capsys):
    assert run(COUNTED) == 0  # The file of this run is replaced.
    assert run(COUNTED, "--limit", "40") == 0
    assert not load_calibration(tmp_path / "c.toml", "a/b").labels
    assert "No miss is evidence" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (COUNTED[:4], [], "Too little to fit"),
        ([{"image": "1.png", "question": "Is there a red dog?", "truth": "no"}], [], "No row has"),
        (COUNTED[:4], ["--out", "nowhere/c.toml"], "Can't write"),
    ],
)
def test_bad_use_gives_one_message_and_no_file(run, rows, flags, message, tmp_path, capsys):
    assert run(rows, *flags) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "c.toml").exists()


def test_the_target_holds_on_other_photos():
    random = Random(0)

    def sighting():
        scores = {"dog": random.betavariate(4, 2), "cat": random.betavariate(2, 4)}
        photo = fitting.Photo("", bytes, {"dog": True, "cat": False})
        return fitting.Sighting(photo, [Candidate(*each, BOX) for each in scores.items()], 10**4)

    fitted, _ = fitting.fit([sighting() for _ in range(2000)], 0.05)
    for rates in fitting.rates([sighting() for _ in range(2000)], fitted).values():
        assert rates.false_alarms.value == pytest.approx(0.05, abs=0.02)
