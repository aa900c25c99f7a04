from veridical import Finding, Report
from veridical.benchmarks.generate.corruptions import CORRUPTIONS, STRENGTHS
from veridical.benchmarks.log import Outcome, Record
from veridical.benchmarks.suites import SUITES

SHIFT = SUITES["shift"]


def test_twelve_items_have_each_corruption_at_each_strength():
    conditions = [trial.case.condition for item in SHIFT.items(None, 0, 12) for trial in item[1:]]
    assert sorted(conditions) == sorted(f"{n}, {s}" for n in CORRUPTIONS for s in STRENGTHS)


def test_each_trial_of_an_item_has_its_own_pixels():
    [item] = SHIFT.items(None, 0, 1)
    assert len({trial.images[0]() for trial in item}) == len(item) == 6


def test_the_tables_count_an_alarm_in_its_own_family():
    def record(case):
        findings = [Finding(kind="unsupported_claim", message="")] * ("noise" in case.condition)
        report = Report(id="", verdict="pass", answer="", original_answer="", findings=findings)
        guarded = Outcome(answer=None if findings else case.truth)
        arms = {"unguarded": Outcome(answer=case.truth), "guarded": guarded}
        return Record(run="", case=case, arms=arms, report=report)

    records = [record(trial.case) for item in SHIFT.items(None, 0, 4) for trial in item]
    rows = next(table.rows for table in SHIFT.tables(records) if table.title == "By family")
    assert rows["noise"]["false alarms"].value == 0.75  # Speckle has no "noise" in its name.
    assert (rows["noise"]["unguarded RR"].value, rows["noise"]["guarded RR"].value) == (1, 0.25)
    assert (rows["blur"]["false alarms"].value, rows["blur"]["change"].value) == (0, 0)
