"""A file that we can't parse is our blindness, and harms nothing else."""

import os
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fakes import guard_seeing
from tests.pdf.files import locked, pdf, stream, text
from veridical import VeridicalError
from veridical._cli.main import main
from veridical.guard.engine import Engine
from veridical.guard.exchange import Attachment, Conversation
from veridical.guard.settings import Settings
from veridical.perception.needs import Needs
from veridical.perception.pdf import page_count, render
from veridical.perception.pdf.layers import layer
from veridical.perception.pdfium import wire

BILL = pdf(text("Total 12.50"))
ASKED = {"question": "What is the total?", "answer": "The total is 12.50."}
BAD = {
    "encrypted": locked(text("Total 12.50"), "secret"),
    "broken": BILL[:60],
    "too large": pdf("", page="/MediaBox [0 0 900000 900000]"),
}


def first_line(data=BILL):
    return layer(data, 1).lines[0].text


@pytest.mark.parametrize("cause", BAD)
@pytest.mark.parametrize("others", [0, 2])
def test_a_request_goes_unchecked_with_the_cause(perceive, cause, others):
    files = tuple(map(Attachment, [BILL] * others + [BAD[cause]]))
    report = Engine(Settings(), perceive).check(Conversation("What is the total?", files), "12.50")
    assert (report.verdict, report.findings) == ("unchecked", [])
    assert [(each.code, cause in each.message) for each in report.unchecked] == [
        ("opaque_image", True)
    ]


@pytest.mark.parametrize("cause", BAD)
def test_check_names_the_cause(perceive, cause, tmp_path, capsys):
    with pytest.raises(VeridicalError, match=f"Image 0: .*{cause}"):
        guard_seeing(perceive).check([BAD[cause]], **ASKED)
    (path := tmp_path / "bill.pdf").write_bytes(BAD[cause])
    assert main(["check", str(path), "--question=Total?", "--answer=12.50"]) == 2
    assert cause in capsys.readouterr().err


def test_a_claimed_page_count_costs_nothing(perceive):
    data = BILL.replace(b"/Count 1 /MediaBox [0 0 600 800]", b"/Count 999999".ljust(32))
    assert page_count(data) == 999_999
    assert perceive(data, Needs(page=500)).cause.startswith("Page 500 of the PDF is broken")


def test_the_largest_page_is_drawn_small():
    picture = render(pdf("", page="/MediaBox [0 0 14400 14400]"))
    assert (picture.size, max(picture.pixels.size) < 2100) == ((14400, 14400), True)


def test_a_page_that_never_ends_is_given_up_and_the_next_is_read(perceive, monkeypatch):
    slow = pdf("0 0 m 600 800 l 600 0 l f\n" * 200_000)
    with monkeypatch.context() as patch:
        patch.setattr(wire, "MOST_S", 0.3)
        assert "too complex" in perceive(slow).cause
    assert first_line() == "Total 12.50"


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the limit is less prompt.")
def test_a_decompression_bomb_ends_only_the_child(perceive):
    packer = zlib.compressobj(9)
    start, block = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    scene = perceive(pdf(stream(start + block * 3000, "/Filter /FlateDecode")))
    assert (scene.defect, "too" in scene.cause) == ("opaque", True)
    assert first_line() == "Total 12.50"


def test_threads_get_their_own_pages_from_more_files_than_stay_open():
    words = [f"Bill {at % 7}" for at in range(21)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(first_line, (pdf(text(each)) for each in words))) == words


@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork.")
def test_a_fork_has_its_own_child_and_each_ends_with_its_parent():
    program = """
import functools, os, subprocess, sys
from tests.pdf.files import pdf, text
from veridical.perception.pdf.layers import layer

subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[int(sys.argv[1])])

def read(words):
    print(layer(pdf(text(words)), 1).lines[0].text, flush=True)

read("before")
if not os.fork():
    read("fork")
    os._exit(0)
os.wait()
read("after")
os._exit(0)
"""
    # The children get this pipe too, so it ends only when they have.
    reading, writing = os.pipe()
    done = subprocess.run(
        [sys.executable, "-c", program, str(writing)], pass_fds=[writing], stdout=subprocess.PIPE
    )
    os.close(writing)
    with os.fdopen(reading) as pipe:
        assert pipe.read() == ""
    assert done.stdout.split() == [b"before", b"fork", b"after"]
