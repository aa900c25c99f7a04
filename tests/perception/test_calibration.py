import pytest

from veridical import Guard, Settings, VeridicalError
from veridical.perception.sources.objects.calibration import (
    Calibration,
    Candidate,
    load_calibration,
    to_toml,
)

DETR = Calibration.of("facebook/detr-resnet-50")
LEFT, RIGHT = (0, 0, 100, 100), (200, 0, 300, 100)
FITTED = Calibration(absent_below=0.2, sure_from=0.6, labels=["dog", 'caf\u00e9 "sign"'])
TEXT = to_toml(FITTED, "a/b")


def missed(*candidates, looked=None):
    _, ceilings = DETR.read(candidates, looked or {}, 300 * 300, is_photo=True)
    return {ceiling.label: ceiling.missed for ceiling in ceilings}


def test_one_thing_boxed_twice_is_sure_once():
    boxes = [LEFT, (5, 5, 95, 95), RIGHT]
    found, _ = DETR.read([Candidate("dog", 0.99, box) for box in boxes], {}, 300 * 300, True)
    assert [detection.sure for detection in found] == [True, False, True]


def test_a_faint_hint_leaves_its_label_open_until_a_second_look():
    hint = Candidate("dog", 0.02, LEFT)
    assert "dog" not in missed(hint)
    assert missed(hint)["cat"] == 0
    assert missed(hint, looked={"dog": 0.01})["dog"] == 0


def test_small_things_may_have_company_that_was_missed():
    assert missed(Candidate("bird", 0.99, LEFT))["bird"] == 0
    assert missed(Candidate("bird", 0.99, (0, 0, 9, 9)))["bird"] == 2


@pytest.mark.parametrize(
    ("scores", "looked", "sightings", "spare"),
    [
        ([], {}, [], 0),
        ([0.004], {}, [], None),
        ([0.999], {}, [True], 0),
        ([0.999, 0.02], {}, [True], 1),
        ([0.999, 0.98], {}, [True, False], 0),
        ([0.8], {"dog": 0.7}, [False], 2),
    ],
)
def test_a_fact_near_its_threshold_is_not_firm(scores, looked, sightings, spare):
    dogs = [Candidate("dog", score, box) for score, box in zip(scores, (LEFT, RIGHT), strict=False)]
    found, ceilings = DETR.read(dogs, looked, 300 * 300, is_photo=True)
    assert [each.is_firm for each in found if each.sure] == sightings
    assert {each.label: each.missed for each in ceilings if each.is_firm}.get("dog") == spare


def test_an_unmeasured_detector_rules_nothing_out():
    assert Calibration.of("someone/other").read([], {}, 100, is_photo=True) == ((), ())


def test_a_file_survives_a_windows_editor(tmp_path):
    (tmp_path / "c.toml").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_calibration(tmp_path / "c.toml", "a/b") == FITTED


def test_a_folder_may_be_written_another_way(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.toml").write_text(to_toml(FITTED, "./model/"), encoding="utf-8")
    assert load_calibration(tmp_path / "c.toml", str(tmp_path / "model")) == FITTED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a/b", "a/c", "fitted for the detector 'a/c', not 'a/b'"),
        ("absent_below", "absent_belw", "'absent_belw'. The nearest is 'absent_below'"),
        ("schema", "shema", "The nearest is 'schema'"),
        ("schema = 1", "schema = 2\nnovel = 1", "has schema 2.*Upgrade"),
        ("schema = 1", "", "lacks the line 'schema = 1'"),
        ("0.6", "60", "sure_from: Input should be less"),
        ("0.6", "nan", "sure_from"),
        ("0.6", "true", "sure_from"),
        ("0.2", "0", "absent_below: Input should be greater"),
        ("0.2", "0.7", "absent_below is above sure_from"),
        ("0.2", "0,2", "isn't TOML"),
    ],
)
def test_a_faulty_file_is_named_at_start_up(tmp_path, old, new, message):
    (tmp_path / "c.toml").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(VeridicalError, match=message):
        Guard(Settings(detector="a/b", calibration=tmp_path / "c.toml"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(VeridicalError, match="Check the 'calibration' setting"):
        load_calibration(tmp_path / "c.toml", "a/b")


def test_faint_repeats_and_specks_do_not_widen_a_count():
    scores = [(0.99, (0, 0, 200, 200)), (0.2, (5, 5, 190, 200)), (0.1, (250, 0, 255, 5))]
    candidates = [Candidate("person", score, box) for score, box in scores]
    calibration = Calibration.of("facebook/detr-resnet-50")
    found, ceilings = calibration.read(candidates, {}, 300 * 300, True)
    assert len(found) == 2
    assert {ceiling.label: ceiling.missed for ceiling in ceilings}["person"] == 0
