from veridical.perception.calibration import Calibration, Candidate

DETR = Calibration.of("facebook/detr-resnet-50")
LEFT, RIGHT = (0, 0, 100, 100), (200, 0, 300, 100)


def missed(*candidates):
    return {c.label: c.missed for c in DETR.ceilings(candidates, 300 * 300)}


def test_one_thing_boxed_twice_is_sure_once():
    boxes = [LEFT, (5, 5, 95, 95), RIGHT]
    found = DETR.detections([Candidate("dog", 0.99, box) for box in boxes], is_photo=True)
    assert [detection.sure for detection in found] == [True, False, True]


def test_a_faint_hint_leaves_its_label_open():
    ceilings = missed(Candidate("dog", 0.02, LEFT))
    assert "dog" not in ceilings
    assert ceilings["cat"] == 0


def test_small_things_may_have_company_that_was_missed():
    assert missed(Candidate("bird", 0.99, LEFT))["bird"] == 0
    assert missed(Candidate("bird", 0.99, (0, 0, 9, 9)))["bird"] == 2


def test_an_unmeasured_detector_rules_nothing_out():
    assert Calibration.of("someone/other").ceilings([], 100) == ()
