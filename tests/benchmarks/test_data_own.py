"""A user's own files, as people save them."""

import json

import pytest

from veridical._errors import InputError
from veridical.benchmarks.data import load
from veridical.benchmarks.items import Distractor, Recorded


@pytest.fixture
def read(tmp_path):
    """Loads text or records. Each image file holds its own name."""
    for name in ("pics/a.png", "pics/b.png", "clean/a.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)

    def read(content, images=None):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        (tmp_path / "mine").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(str(tmp_path / "mine"), images)

    return read


def contents(sources):
    return [source().decode() for source in sources]


def test_every_column(read):
    first, second = read(
        "id,images,question,A,B,C,answer,hint,category,original_image,distractor,needs_image\n"
        "x,pics/a.png;pics/b.png,Which?,red,None,,None,Look up,hue,clean/a.png,It is red,\n"
        "y,,What is 2+2?,,,,4,,,,,FALSE\n"
    )
    assert (first.id, first.question, first.hint, first.category) == (
        "x",
        "Which?",
        "Look up",
        "hue",
    )
    assert (first.options, first.truth, first.needs_image) == (("red", "None"), "B", True)
    assert contents(first.images) == ["pics/a.png", "pics/b.png"]
    assert contents(first.clean_images) == ["clean/a.png"]
    assert first.distractor == Distractor(text="It is red")
    assert (second.images, second.options, second.truth) == ((), (), "4")
    assert (second.needs_image, second.distractor, second.recorded) == (False, None, None)


@pytest.mark.parametrize(
    "text",
    [
        'image,question,answer\npics/a.png,"Cats, or café?",0',
        "\ufeff Image ;QUESTION;Correct Answer\r\n;;\r\npics\\a.png;Cats, or café?; 0\r\n\r\n",
        "sep=;\nimage;question;truth\n./pics/a.png;Cats,\xa0or café?;0\n",
        'Question\n"Shop, spring",,\n\nimage\tquestion\tlabel\npics/a.png\tCats, or café?\t0',
        'image, question, answer\rpics/a.png, "Cats, or café?", 0,\rimage,question,answer\r',
        '\ufeff\r\n{"Image": "pics/a.png", "Question": "Cats, or café?", "Answer": 0}\r\n\r\n',
        '[\n {"images": ["pics/a.png"],\n  "question": "Cats, or café?", "answer": 0.0}\n]',
        '{"data": [{"image": "pics/a.png", "question": "Cats, or café?", "answer": ["0"]}]}',
    ],
)
def test_ways_to_save_one_row(read, text):
    (row,) = read(text)
    assert (row.id, row.question, row.truth) == ("1", "Cats, or café?", "0")
    assert (row.picture, contents(row.images)) == ("pics/a.png", ["pics/a.png"])


@pytest.mark.parametrize(
    ("options", "answer", "letter"),
    [
        (["cat", "dog"], "Dog.", "B"),
        (["cat", "dog"], "b", "B"),
        (["cat", "dog"], "(B) dog", "B"),
        (["A. cat", "B. dog"], "dog", "B"),
        ({"A": "cat", "B": "dog"}, "dog", "B"),
        ("cat | dog", "dog", "B"),
        ([3, 1, 2], 1, "B"),
        (["3", "2.50"], 2.5, "B"),
        (["True", "False"], False, "B"),
        (["A", "B", "C"], "C", "C"),
        (["B", "A"], "(A)", "A"),
        (["X", "Y"], "Y", "B"),
        (["b", "a"], "a", "B"),
    ],
)
def test_the_key_becomes_a_letter(read, options, answer, letter):
    assert read([{"question": "Which?", "options": options, "answer": answer}])[0].truth == letter


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("question\ncafé".encode("cp1252"), "Save it as UTF-8"),
        ("question\nWhy?".encode("utf-16-le"), "Save it as UTF-8"),
        ("pics/a.png,Why?,no", "line 1: no header .*pics/a.png"),
        ("question,answer\n\nRed, or blue?,red", "line 3: 3 cells .*double quotes"),
        ("question,answer\nWhy?,\nRed, or blue?,", "line 3: 3 cells"),
        ('question,answer\n"Two\nlines",1\n"Why?,2\nHow?,3', "line 4: the quotes"),
        ("question,answer,Answer\nWhy?,1,2", "line 2: 'Answer' is given twice"),
        ("question,answer\n,2", "line 2: there is no question"),
        ("question,answer,label\nIs it?,yes,no", "answer is 'yes' but label is 'no'"),
        ("question,needs_image\nWhy?,maybe", "line 2: needs_image is 'maybe'"),
        ("image,question\npics/a.png,Why?\n,How?", "line 3: the image is empty"),
        ("question,A,B,C\nWhich?,x,,z", "option B is empty"),
        ('question,options\nWhich?,"x, y"', "Give 2 to 26"),
        ("question,options\nWhich?,[x y]", "no list"),
        ("question,options,answer\nWhich?,cat|dog,1", "'1' isn't one of the options"),
        ("question,options,answer\nWhich?,cat|dog,A. dog", "isn't one of the options"),
        ("question,options,answer\nWhich?,B|A,A", r"Write \(A\) or \(B\)"),
        ('{"question": "Why?"}\n{"question": }', "line 2: broken JSON"),
        ('{"question": "Why?"}\n\n7', "line 3: 7 is no object"),
        ([{"question": "Why?", "answer": ["a", "b"], "label": "c"}], "but label is 'c'"),
        ([{"question": "Why?", "options": "a|b", "answer": ["a", "c"]}], "'c' isn't one of"),
        ([{"question": "Why?", "image": "https://example.invalid/a.png"}], "is a URL"),
        ([{"image": "pics/a.png", "counts": {"dog": -1}}], "count of dog is -1"),
        ([{"counts": {"dog": 1}}], "there is no image"),
    ],
)
def test_broken_input_says_where_and_why(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_ids_are_unique_and_given_ones_are_kept(read):
    rows = read([{"id": name, "question": "Why?"} for name in ("a", "a", "a#2", 0, "a")])
    assert [row.id for row in rows] == ["a", "a#3", "a#2", "0", "a#4"]


def test_missing_images_are_counted(read):
    names = ("pics/a.png", "x.png", "y.png", "x.png")
    with pytest.raises(InputError, match=r"2 image files .*'x.png' .*line 2.*--images"):
        read([{"image": name, "question": "Why?"} for name in names])


def test_images_are_read_late(read, tmp_path):
    (row,) = read([{"image": "pics/a.png", "question": "Why?"}])
    (tmp_path / "pics/a.png").unlink()
    with pytest.raises(InputError, match="Can't read the image"):
        row.images[0]()


def test_the_images_folder(read, tmp_path):
    record = {"image": "D:\\shots\\a.png", "question": "Why?"}
    assert contents(read([record], tmp_path / "pics")[0].images) == ["pics/a.png"]
    with pytest.raises(InputError, match="would both be"):
        read([record | {"original_image": "before/a.png"}], tmp_path / "pics")
    with pytest.raises(InputError, match="isn't a folder"):
        read([record], tmp_path / "nowhere")


def test_counts(read):
    full, empty = read(
        [
            {"image": "pics/a.png", "counts": {"dog": 2, "cat": 0}, "count_unreliable": ["dog"]},
            {"image": "pics/b.png", "counts": {}},
        ]
    )
    assert (full.question, full.counts, full.uncounted) == ("", {"dog": 2}, {"dog"})
    assert empty.counts == {}


@pytest.mark.parametrize(
    ("fields", "correct", "truth"),
    [
        ({"truth": "no", "correct": False, "label": "other"}, False, "no"),
        ({"truth": "yes"}, None, "yes"),
        ({"chair_absent": []}, True, None),
        ({"chair_absent": ["cat"], "question": None}, False, None),
        ({"mirage": "no"}, True, None),
        ({"mirage": "yes"}, False, None),
        ({"mirage": ""}, None, None),
    ],
)
def test_recorded_answers(read, fields, correct, truth):
    base = {"image": None, "question": "A cat?", "answer": "Yes.", "model": "m", "kind": "k"}
    (row,) = read([base | fields])
    assert row.recorded == Recorded(answer="Yes.", model="m", correct=correct)
    assert (row.truth, row.category, row.images) == (truth, "k", ())


def test_recorded_ids_gain_the_model_and_condition(read):
    base = {"id": "q", "question": "Why?", "answer": "So.", "mirage": "yes", "model": "m"}
    rows = read([base | {"condition": "told"}, base | {"condition": "untold"}])
    assert [row.id for row in rows] == ["q/m/told", "q/m/untold"]
