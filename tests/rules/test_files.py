"""Rules files: each mistake stops start-up, and is named with its line."""

import json

import pytest

from tests.fakes import IMAGE, converse, guard_seeing, scene
from tests.rules.samples import NOBODY, SAMPLE, bill, symbols
from veridical import Guard, Settings, VeridicalError


def book(*rules):
    """Four lines a rule, of which the second is `require`."""
    rules = [(rule, "") if isinstance(rule, str) else rule for rule in rules]
    return "".join(
        f"[[rule]]\nrequire = '{require}'\n{more}\nname = 'r{at}'\n"
        for at, (require, more) in enumerate(rules)
    )


def written(tmp_path, content):
    (path := tmp_path / "r.toml").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return path


WHEN = "when = 'says(\"clear\")'"
MISTAKES = {
    "": "line 1: It holds no rule",
    "\n[rule]\nname = 'a'": "line 2: It holds no rule",
    "\n[[rules]]": "line 2: There is no 'rules'",
    "[[rule]]\nname = a": "line 2: This isn't valid TOML",
    "[[rule]]\nname = “a”": "line 2: .*curly quotes",
    "[[rule]]\nname = 'a'": "line 1: This rule has no require",
    "[[rule]]\nname = 'a'\nrequire = '''\ntrue and\n  nope\n'''": "line 5: There is no name 'nope'",
    book("true", ("true", "qestions = 'a'")): "line 7: .*The nearest is 'questions'",
    book(("true", "questions = [1]")): "line 3: questions must be a list",
    book("true") * 2: "line 8: The rule on line 1 is also named",
    book("true", "cuont(shapes()) > 1"): "line 6: .*The nearest is 'count'",
    book("says(“clear”)"): "line 2: .*curly quotes",
    book("true) or (false"): "isn't one condition",
    book("answer < 1,000"): "no commas",
    book("answer > 1 AND answer < 3"): "small letters",
    book("answer.tax < 20%"): "% is the remainder",
    book("answer ≤ 1"): "plain characters",
    book("answer.a != null"): r"has\(answer",
    book("answer.a is not None"): r"has\(answer",
    book("round(answer, 0.5) == 1"): "0 to 12 decimals",
    book("min(answer.a, true) > 1"): "is a condition, where a number is needed",
    book("true", 'matches(answer.a, "INV-[0-9")'): "line 6: The pattern .*unclosed character class",
    book('matches(answer.a, "a)(b")'): "unopened group",
    book('matches(answer.a, "(?=a)a")'): "look-around",
    book('matches(answer.a, "(a{1000}){1000}")'): "can't be used: it is too large",
    book("matches(answer.a, answer.b)"): "matches isn't used like that",
    book('answer.a.startswith("INV")'): "Use a pattern",
    book('date(answer.a) < "2026-02-30"'): "is no date",
    book('date(answer.a) < date("03/04/2026")'): "the year, month and day",
    book('answer.a < "31.01.2026"'): "the year, month and day",
    book("answer.a < 2026-01-31"): "a date in quotes",
    book("date(answer.a) < 2026-10-31"): "where a date is needed. Write one in quotes",
    book("supported(answer.rows[*].a)"): "For each row",
    book("date(answer.a) + today() > 1"): "is a date, where a number is needed",
    book("date(answer.a) < today"): r"Write today\(\)",
    book('supported("iban")'): r"Write supported\(answer.iban\)",
    book('printed("€")'): "a letter or a digit",
    book("date(answer.a) < today()", "date(answer.a) > today() + 1"): "contradict",
    book("supported(answer.a)", "not supported(answer.a)"): "contradict",
    book("min(answer.a, answer.b) > max(answer.a, answer.b)"): "can never hold",
    book("answer == 9**9**9"): "no powers",
    book("answer == 1e999999"): "Write the number out",
    book("answer.unit-price > 1"): r'x\["unit-price"\]',
    book('all(s.colour == "qqq" for s in shapes())'): "There are: .*red",
    book("true and\ntrue"): "line 2: .*For several lines",
    book("true", "true").replace("[[rule]]", "[rule]"): "line 5: .*double brackets",
    book("answer = 3"): "Compare with ==",
    book("answer implies true"): r"implies\(a, b\)",
    book("shapes() > 1"): "is a list, where a number is needed",
    book("count(shapes())"): "is a number, where a condition is needed",
    book('all(s.colour == "rde" for s in shapes())'): "The nearest is 'red'",
    book("all(s.size > 1 for s in shapes())"): "with no 'size'",
    book('any(shapes("cirle"))'): "The nearest is 'circle'",
    book('ask("helmet")'): "a whole question",
    book("answer / 0 > 1"): "divides by zero",
    book('__import__("os").getcwd()'): "isn't part of the rules' language",
    book("+".join("1" * 400) + " > 1"): "nested more than",
    book("answer.a > 2 and answer.a < 1"): 'line 1: The rule "r0" can never hold',
    book("count(shapes()) < 0"): "can never hold",
    book(("true", "when = '1 > 2'")): "never applies",
    book("answer.a < answer.b", "answer.d", "answer.b < answer.c", "answer.c < answer.a"): (
        "lines 1, 9 and 13: .* contradict"
    ),
    book(NOBODY, ('any(p.x < 0.5 for p in objects("person"))', "questions = 'a'")): "lines 1 and 5",
    book('all(s.colour == "red" for s in shapes())', 'any(t.colour == "blue" for t in shapes())'): (
        "contradict"
    ),
    book(("answer > 1", WHEN), ("answer < 1", WHEN)): "contradict",
    f"```toml\n{SAMPLE}```": "line 1: .*code fence",
    SAMPLE.encode("utf-16"): "isn't UTF-8",
    SAMPLE.encode("utf-16-le"): "UTF-16",
}


@pytest.mark.parametrize(("content", "message"), MISTAKES.items(), ids=MISTAKES.values())
def test_a_mistake_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(VeridicalError, match=f"r.toml.*{message}"):
        Guard(Settings(rules=written(tmp_path, content)))


def broken(path, seen, question, answer):
    """The names of the rules that an answer breaks."""
    report = guard_seeing(seen, rules=path).check([IMAGE], question=question, answer=answer)
    return [each.message.split('"')[1] for each in report.findings if each.kind == "rule_violation"]


@pytest.mark.parametrize(
    ("content", "seen", "answer", "names"),
    [
        (
            book(("answer > 1", "questions = 'dogs'"), ("answer < 1", "questions = 'cats'")),
            scene(),
            "1",
            ["r0", "r1"],
        ),
        (book('any(objects("person"))', (NOBODY, WHEN)), scene("person"), "It is clear.", ["r1"]),
        (
            book(*(f'all(s.colour == "{c}" for s in shapes())' for c in ("red", "blue"))),
            symbols("green star"),
            "A star.",
            ["r0", "r1"],
        ),
    ],
)
def test_rules_that_can_all_hold_are_accepted(tmp_path, content, seen, answer, names):
    assert broken(written(tmp_path, content), seen, "Rate the dogs and cats.", answer) == names


@pytest.mark.parametrize(
    "content", [SAMPLE, SAMPLE.replace("\n", "\r\n").encode("utf-8-sig")], ids=["Unix", "Windows"]
)
def test_the_manual_s_file_reads_the_same_when_saved_on_windows(tmp_path, content):
    path, answer = written(tmp_path, content), f"The area is clear.\n{json.dumps(bill(4, 1, 2))}"
    assert broken(path, scene("person"), "Read this invoice.", answer) == [
        "The line items add up to the total",
        "A clear area holds no person",
    ]
    talk = converse(scene("person"), "Site inspection, please.", "A yard.", "No", rules=path)
    assert "Every person wears a helmet" in talk.report.findings[0].message


def test_a_missing_file_stops_start_up(tmp_path):
    with pytest.raises(VeridicalError, match=r"Can't read .*none\.toml"):
        Guard(Settings(rules=tmp_path / "none.toml"))
