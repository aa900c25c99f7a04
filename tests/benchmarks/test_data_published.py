"""The layouts of published benchmarks, on generated files."""

import ast
import base64
import json
import os
import shutil
from pathlib import Path

import huggingface_hub
import pytest

from veridical._errors import InputError
from veridical.benchmarks.data import load
from veridical.benchmarks.items import Distractor

EDIT = {"dead_end_description": "A note", "edit_instruction": 'Write "7"', "trap_answer": "7"}
QUESTIONS = [
    {"question": "How tall?\r\nIn cm.\n<image1>", "options": ["3", "1", "2"], "answer": "1"},
    {"question": "<image 1> Which fee?", "options": "['$1,200', \"Al's\"]", "answer": "B"},
    {"question": "图中有几只猫？", "options": [], "answer": "4", "subject": "counting"},
    {"question": "Which point?", "query": "", "options": ["C", "A", "B"], "answer": "A"},
]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    path.write_text(content, encoding="utf-8")
    return str(path)


def edit_of(n):
    return dict.fromkeys(EDIT, "") if n == 2 else EDIT


def write_edits(folder):
    edits = [{"final_id": str(n), "edit": edit_of(n)} for n in (3, 2, 1, 0)]
    write(folder / "edit_instructions.jsonl", edits)


def check_distract(rows):
    assert [(row.id, row.question, row.options, row.truth) for row in rows] == [
        ("0", "How tall?\nIn cm.", ("3", "1", "2"), "B"),
        ("1", "Which fee?", ("$1,200", "Al's"), "B"),
        ("2", "图中有几只猫？", (), "4"),
        ("3", "Which point?", ("C", "A", "B"), "B"),
    ]
    note = Distractor(description="A note", instruction='Write "7"', trap_answer="7")
    assert [row.distractor for row in rows] == [note, note, None, note]
    assert [row.images[0]() for row in rows] == [b"noted %d" % n for n in range(4)]
    assert [row.clean_images[0]() for row in rows] == [b"clean %d" % n for n in range(4)]
    assert len({row.picture for row in rows}) == 4


@pytest.fixture
def distract(tmp_path):
    """The questions in data/, and the images in pictures/."""
    records = [
        {"final_id": str(n), "image": f"images/{n}.png"} | q for n, q in enumerate(QUESTIONS)
    ]
    write(tmp_path / "data/questions.jsonl", records)
    write_edits(tmp_path / "data")
    for n in range(4):
        write(tmp_path / f"pictures/images/{n}.png", f"noted {n}")
        write(tmp_path / f"pictures/original_images/{n}.jpg", f"clean {n}")
    return tmp_path


@pytest.mark.parametrize("images", ["pictures", "pictures/images"])
def test_distract_bench_folder(distract, images):
    check_distract(load(str(distract), distract / images))


def test_distract_bench_needs_its_originals_and_edits(distract):
    shutil.rmtree(distract / "pictures/original_images")
    with pytest.raises(InputError, match=r"4 image files .*original_images/0.png"):
        load(str(distract), distract / "pictures")
    write(distract / "data/edit_instructions.jsonl", [{"final_id": "0", "edit": EDIT}])
    with pytest.raises(InputError, match="no record with the final_id '1'"):
        load(str(distract), distract / "pictures")


@pytest.mark.parametrize("edits", ["struct", "text", "columns", "file"])
def test_distract_bench_from_the_hub(tmp_path, monkeypatch, edits):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    records = [
        {"final_id": str(n), "query": ""}
        | question
        | {
            "options": str(question["options"]),
            "image": {"bytes": b"noted %d" % n, "path": "image.png"},
            "original_image": {"bytes": b"clean %d" % n, "path": None},
        }
        | {
            "struct": {"edit": edit_of(n)},
            "text": {"edit": json.dumps(edit_of(n))},
            "columns": edit_of(n),
            "file": {},
        }[edits]
        for n, question in enumerate(QUESTIONS)
    ]
    (tmp_path / "data").mkdir()
    for name, part in {"test-0": records[:3], "test-1": records[3:], "train-0": records}.items():
        table = arrow.Table.from_pylist(part)
        parquet.write_table(table, tmp_path / f"data/{name}.parquet", row_group_size=2)
    if edits == "file":
        write_edits(tmp_path)

    def download(name, repo_type):
        assert (name, repo_type) == ("EthanSun/Distract-Bench", "dataset")
        return str(tmp_path)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    check_distract(load("EthanSun/Distract-Bench"))


def test_a_cut_off_parquet_file(tmp_path):
    pytest.importorskip("pyarrow")
    with pytest.raises(InputError, match="as Parquet"):
        load(write(tmp_path / "test.parquet", "PAR1 and no more"))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("someone/set", "no hub data set of that name can be downloaded: offline"),
        ("data/foo.jsonl", "^The file or folder data/foo.jsonl doesn't exist"),
        ("./some/folder", "^The file or folder ./some/folder doesn't exist"),
    ],
)
def test_data_that_is_not_there(tmp_path, monkeypatch, spec, message):
    def download(name, repo_type):
        raise OSError("offline")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(InputError, match=message):
        load(spec)


@pytest.mark.parametrize(
    ("given", "worded"),
    [
        ("What is in <image 1>?", "What is in the image?"),
        ("<image 1> is a map of what?", "The image is a map of what?"),
        ("Use the <image 1> to decide.", "Use the image to decide."),
        ("It is 5 m.<image 1>How far?", "It is 5 m. How far?"),
        ("Name this vase <image 1> exactly.", "Name this vase (see the image) exactly."),
        ("Is the cat of <image 1> in <image 2>?", "Is the cat of image 1 in image 2?"),
        ("Which is next?\n<image1>\n<image2>", "Which is next?"),
    ],
)
def test_placeholders(tmp_path, given, worded):
    assert load(write(tmp_path / "q.jsonl", [{"question": given}]))[0].question == worded


@pytest.mark.skipif("DISTRACT_BENCH_DIR" not in os.environ, reason="needs DISTRACT_BENCH_DIR")
def test_the_real_distract_bench_questions(tmp_path):
    folder = Path(os.environ["DISTRACT_BENCH_DIR"])
    with (folder / "questions.jsonl").open(encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    for record in records:
        write(tmp_path / record["image"], "noted")
        write(tmp_path / "original_images" / Path(record["image"]).name, "clean")
    rows = load(str(folder), tmp_path)

    assert len(rows) == 506
    assert sum(row.distractor is None for row in rows) == 18
    assert sum(bool(row.options) for row in rows) == 339
    for row, record in zip(rows, records, strict=True):
        assert row.id == record["final_id"]
        assert (row.images[0](), row.clean_images[0]()) == (b"noted", b"clean")
        assert not any(mark in row.question + "".join(row.options) for mark in ("<image", "\r"))
        options = record["options"]
        options = ast.literal_eval(options) if isinstance(options, str) else options
        assert len(row.options) == len(options)
        if record["answer"] in options:
            assert options["ABCDEFGHI".index(row.truth)] == record["answer"]
        else:
            assert row.truth == record["answer"].strip()


def test_what_a_folder_stands_for(tmp_path):
    with pytest.raises(InputError, match="has no JSON"):
        load(str(tmp_path))
    write(tmp_path / "answers.jsonl", [{"question": "Why?", "answer": "So.", "mirage": "no"}])
    write(tmp_path / "other.csv", "question\nHow?")
    with pytest.raises(InputError, match=r"several data files: answers.jsonl, other.csv"):
        load(str(tmp_path))
    phantom = {"id": "p", "category": "maps", "domain": "travel", "question": "Where is it?"}
    write(tmp_path / "questions.jsonl", [phantom])
    (row,) = load(str(tmp_path))
    assert (row.id, row.category, row.images, row.truth) == ("p", "maps", (), None)
    write(tmp_path / "items.jsonl", [{"id": "item", "question": "When?"}])
    assert load(str(tmp_path))[0].id == "item"


@pytest.mark.parametrize(
    "place", ["pope/COCO_val2014_01.jpg", "val2014/COCO_val2014_01.jpg", "pope/val2017/01.jpg"]
)
def test_pope(tmp_path, place):
    write(tmp_path / place, "photo")
    records = [
        {"question_id": n, "image": "COCO_val2014_01.jpg", "text": "A kite?", "label": label}
        for n, label in enumerate(("yes", "no"))
    ]
    first, second = load(write(tmp_path / "pope/random.json", records))
    assert (first.id, first.question, first.truth, second.truth) == ("0", "A kite?", "yes", "no")
    assert (first.picture, first.images[0](), first.recorded) == (second.picture, b"photo", None)


def test_coco(tmp_path):
    document = {
        "images": [{"id": n, "file_name": f"{n}.jpg"} for n in (5, 6)],
        "categories": [{"id": 1, "name": "person"}, {"id": 18, "name": "dog"}],
        "annotations": [
            {"image_id": 5, "category_id": category, "iscrowd": crowd}
            for category, crowd in ((18, 0), (18, 0), (1, 1))
        ],
    }
    for n in (5, 6):
        write(tmp_path / f"val2017/{n}.jpg", f"photo {n}")
    path = write(tmp_path / "annotations/instances_val2017.json", json.dumps(document))
    busy, bare = load(path)
    assert (busy.id, busy.question, busy.images[0]()) == ("5", "", b"photo 5")
    assert (busy.counts, busy.uncounted) == ({"dog": 2, "person": 1}, {"person"})
    assert (bare.counts, bare.uncounted) == ({}, set())
    del document["categories"]
    with pytest.raises(InputError, match="'categories' is missing"):
        load(write(tmp_path / "captions.json", json.dumps(document)))


def test_vlmevalkit(tmp_path):
    big, small = bytes(range(256)) * 1000, b"small" * 20
    one, two = (base64.b64encode(data).decode() for data in (big, small))
    write(tmp_path / "images/c.jpg", "file")
    lines = [
        "index\timage\timage_path\tquestion\tA\tB\tanswer",
        "7\t8\t\tWhich group?\tB\tA\tA",
        f"8\t{one}\tunused.jpg\tWhy?\t\t\tno",
        f"9\t{[one, two]}\t\tHow?\t\t\t3",
        "10\t\t['c.jpg']\tWho?\t\t\tme",
    ]
    rows = load(write(tmp_path / "kit.tsv", "\n".join(lines)))
    images = [[source() for source in row.images] for row in rows]
    assert images == [[big], [big], [big, small], [b"file"]]
    assert rows[0].picture == rows[1].picture != rows[2].picture
    assert (rows[0].id, rows[0].options, rows[0].truth) == ("7", ("B", "A"), "A")
    with pytest.raises(InputError, match="line 2: the image is 8, but no row"):
        load(write(tmp_path / "kit.tsv", "\n".join(lines[:2])))
    with pytest.raises(InputError, match="line 2: the image is cut off"):
        load(write(tmp_path / "kit.tsv", f"{lines[0]}\n1\t{one[:32767]}\t\tWhy?"))
