from itertools import pairwise

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from veridical.perception.images.decode import Picture, encode
from veridical.perception.models.runtime import open_session
from veridical.perception.needs import Needs
from veridical.perception.sources.text.ocr import TextReader
from veridical.reasoning.documents.closeups import margins

pytestmark = pytest.mark.models

FONT = ImageFont.load_default(22)
LINES = [
    "Invoice number 4471009",
    "Delivered to the north gate",
    "Payment is due in thirty days",
    "Amount payable 1,800.55",
    "Thank you for your order",
]


@pytest.fixture(scope="module")
def reader():
    return TextReader("cpu")


def page(degrees=0):
    image = Image.new("RGB", (480, 320), "white")
    for row, text in enumerate(LINES):
        ImageDraw.Draw(image).text((40, 30 + 50 * row), text, "black", FONT)
    return image.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def picture(image):
    return Picture(image, image.size, has_more_frames=False)


@pytest.mark.parametrize(("turn", "tilt"), [(0, 0), (0, 4), (90, -3), (180, 3), (270, 0)])
def test_a_page_is_read_whichever_way_it_lies(reader, turn, tilt):
    seen = picture(page(turn + tilt))
    lines = reader.read(seen, is_photo=False).lines
    assert sorted(line.text for line in lines) == sorted(LINES)
    assert {line.turn for line in lines} == {turn}
    assert [line.tilt for line in lines] == pytest.approx([tilt] * len(LINES), abs=1.5)

    [amount] = [line for line in lines if line.text == LINES[3]]
    [closeup] = reader.closeups(seen, [amount])
    for wrong in ("Amount payable 1,300.55", "Amount payable 1,80.55"):
        assert min(margins(closeup, LINES[3], wrong)) > 3


def test_each_character_has_its_place(reader):
    line = reader.read(picture(page()), is_photo=False).lines[0]
    x1, _, x2, _ = line.box
    edges = [40 + FONT.getlength(line.text[:end]) for end in range(len(line.text) + 1)]
    drawn = [(left + right) / 2 for left, right in pairwise(edges)]
    assert [x1 + share * (x2 - x1) for share in line.centres] == pytest.approx(drawn, abs=8)


def test_lines_are_handed_over_from_the_top_down(reader):
    early = []
    lines = reader.read(picture(page()), is_photo=False, on_line=early.append).lines
    assert [(line.text, line.box) for line in early] == [(line.text, line.box) for line in lines]
    assert [line.text for line in early] == LINES


def test_a_scene_has_only_the_closeups_that_were_asked_for(perceiver):
    data = encode(page())
    box = perceiver(data, Needs(objects=False)).lines[0].box
    scene = perceiver(data, Needs(objects=False, closeups=frozenset({box, (0, 0, 1, 1)})))
    assert [closeup.box for closeup in scene.closeups] == [box]
    assert perceiver(data, Needs(objects=False)).closeups == ()


def small_print(text, size=14):
    font = ImageFont.load_default(size)
    line = Image.new("RGB", (int(font.getlength(text)) + size // 2, size * 4 // 3), "white")
    ImageDraw.Draw(line).text((size // 4, 0), text, "black", font)
    return line


REPEATS = ["999911", "338887771000", "DE13666644", "1,000,000.00", "will fill 1100"]


@pytest.mark.parametrize("size", [14, 24, 60])
def test_repeated_characters_are_all_read(reader, size):
    read = reader.recognise([small_print(text, size) for text in REPEATS])
    assert [text for text, _ in read] == REPEATS
    assert min(score for _, score in read) > 0.95


def test_a_line_reads_the_same_in_any_company_and_on_any_cores(reader, monkeypatch):
    blurred = [small_print(text).filter(ImageFilter.GaussianBlur(1.2)) for text in REPEATS]
    crops = [*blurred, small_print(LINES[0]), small_print(LINES[1], 60)]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = [reader.recognise([crop])[0] for crop in crops]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert reader.recognise(crops) == alone


def test_it_reads_the_same_with_no_cache_to_write_to(reader, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("veridical.perception.models.kept.cache_dir", lambda: tmp_path / "file")
    crops = list(map(small_print, LINES))
    assert TextReader("cpu").recognise(crops) == reader.recognise(crops)


def test_a_gpu_gets_the_exact_model_and_batches_which_read_alike(reader, monkeypatch):
    models = []

    def open_on_cpu(model, _device, *args, **options):
        models.append(model if isinstance(model, bytes) else model.read_bytes())
        session = open_session(model, "cpu", *args, **options)
        session.get_providers = lambda: ["CUDAExecutionProvider"]
        return session

    monkeypatch.setattr("veridical.perception.sources.text.ocr.open_session", open_on_cpu)
    exact = TextReader("cuda").read(picture(page()), is_photo=False).lines
    assert len(models) == 3
    assert not any(b"Quantize" in model for model in models)
    quick = reader.read(picture(page()), is_photo=False).lines
    assert [line.text for line in exact] == [line.text for line in quick] == LINES
    assert [line.score for line in exact] == pytest.approx([line.score for line in quick], abs=0.03)
