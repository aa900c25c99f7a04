"""The HTML report, read back with a parser."""

import base64
import hashlib
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veridical import Finding, Report
from veridical.benchmarks.page import render
from veridical.benchmarks.reporting.results import (
    CurvePoint,
    Figure,
    Result,
    Shown,
    Summary,
    Table,
    Thumbnail,
)
from veridical.guard.report import CheckedClaim, Unchecked

JPEG = "data:image/jpeg;base64,/9j/AAAA"
HALF = Figure(value=0.5, low=0.4, high=0.6, n=1200)
NOTHING = Figure(value=None, n=0)


@dataclass
class Node:
    tag: str
    attrs: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    def walk(self):
        for child in self.children:
            if isinstance(child, Node):
                yield child
                yield from child.walk()

    def all(self, selector):
        tag, _, name = selector.partition(".")
        found = [node for node in self.walk() if node.tag == tag]
        return [n for n in found if not name or name in n.attrs.get("class", "").split()]

    def one(self, selector):
        (node,) = self.all(selector)
        return node

    @property
    def text(self):
        """Without the signs that follow claims and findings."""
        parts = (c for c in self.children if isinstance(c, str) or c.tag != "sup")
        return "".join(c if isinstance(c, str) else c.text for c in parts)


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Node("root")]

    def handle_starttag(self, tag, attrs):
        node = Node(tag, dict(attrs))
        self.open[-1].children.append(node)
        if tag not in ("meta", "input"):
            self.open.append(node)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def page(*cases, summary=None, title="Report"):
    parser = Parser()
    parser.feed(render(title, summary, cases).encode().decode())
    (root,) = parser.open
    return root


def result_page(**fields):
    return page(summary=Summary(results=[result(**fields)]))


def result(**fields):
    counts = {"items": 7, "trials": 14, "failed": 0, "unfinished": 0}
    rest = {"suite": "s", "model": "m", "source": "", "setup": {}, "errors": {}, "tables": []}
    return Result(**counts | rest | fields)


def case(text="A cat.", images=(), outcome="", group="", **fields):
    fields = {"id": "1", "verdict": "pass", "answer": text, "original_answer": text} | fields
    return Shown("What?", list(images), Report(**fields), outcome, group)


def thumbnail(url=JPEG):
    return Thumbnail(sha256="0", width=4000, height=3000, url=url)


def claim(start, end, status):
    return CheckedClaim(text="", span=(start, end), status=status)


def finding(**fields):
    return Finding(kind="unsupported_claim", message="No.", **fields)


def everywhere(text):
    """A page with the text in every field that is shown."""
    table = Table(title=text, note=text, rows={text: {text: HALF}}, plot=text)
    words = {"suite": text, "model": text, "source": text}
    one = result(**words, setup={text: text}, errors={text: 1}, tables=[table])
    report = case(
        text,
        answer=text + "!",
        findings=[Finding(kind=text, message=text, span=(0, 3))],
        unchecked=[Unchecked(code=text, message=text)],
        claims=[CheckedClaim(text=text, span=(0, 1), status="unknown", reason=text)],
        final_claims=[
            CheckedClaim(text=text, span=(0, 99), status="supported", boxes=[(1, 1, 2, 2)])
        ],
    ).report
    shown = Shown(text, [thumbnail(text)], report, text, text, text, text, text)
    return page(shown, case(), summary=Summary(results=[one], comparisons=[table]), title=text)


def test_text_never_becomes_markup():
    text = "\"'></title></style></script></svg><b onclick=x>{{ 1 }}&amp;<!--"
    marked_up, plain = everywhere(text), everywhere("# plain")

    def shape(root):
        return [(node.tag, list(node.attrs)) for node in root.walk()]

    assert shape(marked_up) == shape(plain)
    assert marked_up.one("h1").text == text
    for tag in ("style", "script"):
        assert marked_up.one(tag).text == plain.one(tag).text


def test_the_policy_allows_only_the_pages_own_style_and_script():
    root = page(case(images=[thumbnail()]), case())
    (policy,) = (m.attrs["content"] for m in root.all("meta") if "http-equiv" in m.attrs)
    assert policy.startswith("default-src 'none'; img-src data:;")
    for tag in ("style", "script"):
        digest = base64.b64encode(hashlib.sha256(root.one(tag).text.encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}';" in policy
    assert not any({"src", "style"} & set(node.attrs) for node in everywhere("text").walk())


def test_a_lone_surrogate_is_replaced_without_moving_a_span():
    root = page(case("\ud83d😀 cat", claims=[claim(3, 6, "supported")]), title="\udc00")
    answer = root.one("dd.original")
    assert (answer.text, answer.one("mark").text) == ("\ufffd😀 cat", "cat")


def test_the_gravest_of_overlapping_claims_shows():
    claims = [claim(0, 9, "supported"), claim(2, 5, "contradicted")]
    findings = [finding(span=(4, 99)), finding(span=(0, 1), choice=1)]
    answer = page(case("a red cat!", claims=claims, findings=findings)).one("dd.original")
    assert [(mark.text, mark.attrs["class"]) for mark in answer.all("mark")] == [
        ("a ", "supported"),
        ("re", "contradicted"),
        ("d", "contradicted faulted"),
        (" cat", "supported faulted"),
        ("!", "faulted"),
    ]
    assert [sign.text for sign in answer.all("sup")] == ["✗", "✓", "1"]


@settings(deadline=None)
@given(
    st.text("a <&\n😀", min_size=1, max_size=12),
    st.lists(st.tuples(st.integers(-3, 15), st.integers(-3, 15)), max_size=4),
)
def test_marks_leave_the_answer_whole(text, spans):
    claims = [claim(*span, "unknown") for span in spans[::2]]
    findings = [finding(span=span) for span in spans[1::2]]
    assert page(case(text, claims=claims, findings=findings)).one("dd.original").text == text


def test_boxes_go_on_their_own_image_in_its_full_coordinates():
    findings = [finding(image=i, boxes=[(10, 20, 110, 70)]) for i in (None, 1, 5)]
    first, second = page(case(images=[thumbnail()] * 2, findings=findings)).all("svg")
    assert not first.all("rect")
    assert second.attrs["viewbox"] == "0 0 4000 3000"
    box = second.one("rect.box").attrs
    assert [box[name] for name in ("x", "y", "width", "height")] == ["10", "20", "100", "50"]
    assert second.one("text").text == "2"


def test_a_claim_links_to_its_boxes_on_its_own_image():
    def placed(status, image, box=(10, 20, 110, 70)):
        return CheckedClaim(text=status, span=(0, 1), status=status, image=image, boxes=[box])

    claims = [placed("supported", 0), placed("contradicted", 1), placed("unknown", 0)]
    claims += [placed("supported", 5), placed("supported", None), placed("supported", 0, (1,) * 4)]
    fields = {"verdict": "corrected", "answer": "A dog.", "final_claims": [placed("supported", 1)]}
    root = page(*[case(images=[thumbnail()] * 2, claims=claims, **fields)] * 2)
    drawn = {
        f"#{group.attrs['id']}": (group.attrs["class"], f"on image {at % 2 + 1}")
        for at, picture in enumerate(root.all("svg"))
        for group in picture.all("a")
    }
    links = [link for row in root.all("li") for link in row.all("a")]
    assert [(*drawn[link.attrs["href"]], link.text) for link in links] == 2 * [
        ("evidence contradicted", "on image 2", "on image 2"),
        ("evidence supported", "on image 1", "on image 1"),
        ("evidence supported", "on image 2", "on image 2"),
    ]
    assert len(drawn) == len(root.all("rect")) == 6
    assert root.all("dd.delivered")[0].one("mark.supported").text == "A"


def test_of_thousands_of_claims_one_case_lists_all_and_a_gallery_the_gravest():
    claims = [claim(2 * at, 2 * at + 1, "supported") for at in range(2999)]
    many = case("1 " * 3000, claims=[*claims, claim(5998, 5999, "unknown")])
    assert len(page(many).one("ul.claims").all("li")) == 3000
    first = page(many, case()).all("article")[0]
    rows = first.one("ul.claims").all("li")
    assert (len(rows), rows[0].one("b").text) == (51, "unknown")
    assert rows[-1].text.startswith("and 2,950 more")
    assert first.one("span.tally").text == "1 unknown, 2,999 supported"
    assert len(first.one("dd.original").all("mark")) == 3000


def test_a_thumbnail_is_embedded_once():
    assert render("", None, [case(images=[thumbnail()])] * 3).count(JPEG) == 1


@pytest.mark.parametrize("url", ["", "cat.jpg", "data:image/png;base64,AAAA", JPEG + '")}'])
def test_only_a_jpeg_data_url_is_used(url):
    root = page(case(images=[thumbnail(url)]))
    assert "url(" not in root.one("style").text
    assert "can't be shown" in root.one("figcaption").text


def test_one_case_is_large_and_has_no_filters():
    root = page(case())
    assert root.all("section.single") and not root.all("form") and not root.all("script")
    assert "no image" in root.one("article").text
    assert "Delivered" not in root.one("article").text


def test_a_case_shows_what_was_delivered_or_why_it_failed():
    failed = Shown("", [], None, error="Timed out.")
    first, second = page(case(verdict="corrected", answer="A dog."), failed).all("article")
    assert "A dog." in first.text
    assert (second.one("b.verdict").text, second.one("dd").text) == ("failed", "Timed out.")


def test_filters_count_their_cases_and_share_their_keys():
    root = page(*(case(outcome=outcome, group="g") for outcome in ("right", "wrong", "right")))
    labels = root.one("fieldset").all("label")
    assert [label.text.split() for label in labels] == [
        ["all", "3"],
        ["right", "2"],
        ["wrong", "1"],
    ]
    _, right, wrong = (label.one("input").attrs["value"] for label in labels)
    assert [card.attrs["data-outcome"] for card in root.all("article")] == [right, wrong, right]


def test_a_result_shows_its_counts_and_errors():
    root = result_page(failed=2, errors={"Timed out.": 2})
    counts = [item.text for item in root.one("ul.counts").all("li")]
    assert counts == ["7 items", "14 trials", "2 failed", "0 unfinished"]
    assert root.one("li.bad").text == "2 failed"
    assert "Timed out." in root.one("div.alert").text


@pytest.mark.parametrize(
    ("other", "cells"),
    [
        (HALF, ["50.0% 40.0 to 60.0", "50.0% 40.0 to 60.0", "1,200"]),
        (NOTHING, ["50.0% 40.0 to 60.0 n = 1,200", "- n = 0"]),
    ],
)
def test_n_is_a_column_when_a_row_shares_it(other, cells):
    root = result_page(tables=[Table(title="t", rows={"guarded": {"a": HALF, "b": other}})])
    assert [cell.text for cell in root.one("tr.chosen").all("td")] == cells


def test_the_dot_plot_draws_the_figures_that_have_a_value():
    table = Table(title="t", rows={"x": {"a": HALF}, "y": {"a": NOTHING}}, plot="a")
    plot = result_page(tables=[table]).one("figure.dots")
    bar = plot.one("line.interval").attrs
    assert (bar["x1"], plot.one("circle").attrs["cx"], bar["x2"]) == ("40.0%", "50.0%", "60.0%")


def test_the_curve_marks_the_default_on_an_axis_that_fits():
    rare = Figure(value=0.02, low=0.0, high=0.08, n=50)
    root = result_page(
        curve=[CurvePoint(caution=c, caught=HALF, false_alarms=rare) for c in (1, 0)]
    )
    dot = root.one("g.chosen").one("circle").attrs
    assert (dot["cx"], dot["cy"]) == ("20.0%", "50.0%")
    assert root.one("tr.chosen").one("th").text == "0 (default)"


def test_nothing_to_show_is_still_a_page():
    tables = [
        Table(title="t", rows=rows, plot="a") for rows in ({}, {"x": {}}, {"x": {"a": NOTHING}})
    ]
    curve = [CurvePoint(caution=0, caught=NOTHING, false_alarms=HALF)]
    assert not result_page(tables=tables, curve=curve).all("svg")
    for summary in (None, Summary(results=[])):
        assert "nothing to show" in page(summary=summary).text
