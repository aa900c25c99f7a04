"""The speed suite's parts, and one tiny run. Nothing here asserts a time."""

import asyncio
import io
import json
import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from tests.fakes import drawing, saved
from veridical import Settings, VeridicalError
from veridical._cli.main import main
from veridical._errors import MissingExtraError
from veridical.benchmarks import log
from veridical.benchmarks.items import Row
from veridical.benchmarks.log import Sample
from veridical.benchmarks.speed import client, documents, parts, run
from veridical.benchmarks.speed.arithmetic import FLOAT32, INT8, Graph
from veridical.benchmarks.speed.processes import Launcher, find_litellm
from veridical.benchmarks.speed.tables import tables
from veridical.benchmarks.speed.traffic import Traffic
from veridical.benchmarks.speed.watched import READING, STAGES
from veridical.guard.settings import load_settings

ROW = Row("1", images=(lambda: saved(drawing()),), counts={"dog": 2})


def shown(samples, table=0):
    rows = tables(samples)[table].rows
    return {name: [figure.parts()[0] for figure in row.values()] for name, row in rows.items()}


def test_ratios_are_set_beside_their_bars_and_count_only_passes():
    def photo(guarded, verdict):
        return Sample(
            part="photo", verdict=verdict, values={"direct": 2, "guarded": guarded, "cpu": 1}
        )

    rows = shown(
        [
            *(photo(guarded, "pass") for guarded in (2.02, 2.04, 3)),
            photo(9, "rejected"),
            Sample(part="chat", values={"direct": 1, "ours": 2, "LiteLLM": 5}),
            Sample(part="load", values={"direct": 900, "ours": 150, "LiteLLM": 100}),
            Sample(part="stock", values={"ours": 1, "stock DETR": 6, "stock RapidOCR": 4}),
            Sample(part="tool results", values={"tools": 7, "chat": 2}),
            Sample(part="memory", values={"torch": True}),
        ]
    )
    assert rows["guarded / direct time, new photo, median"] == ["1.02", "at most 1.03", "yes"]
    assert rows["guarded / direct time, new photo, p95"][::2] == ["1.45", "no"]
    assert rows["time added to a chat / LiteLLM's, median"][::2] == ["0.25", "yes"]
    assert rows["chats a second / LiteLLM's"] == ["1.50", "at least 2", "no"]
    assert rows["CPU time for a photo / stock DETR and RapidOCR's"][::2] == ["0.10", "yes"]
    tools = rows["CPU time for 100 tool results / the same bytes as chat, median"]
    assert tools == ["3.50", "at most 3", "no"]
    assert rows["torch imported"] == ["yes", "no", "no"]


def test_a_document_that_ran_out_of_time_counts_against_a_bar_and_not_for_one():
    def sample(part, cpu, in_time=True, **values):
        values |= {"cpu": cpu, "in time": in_time, "peak_gib": 1}
        return Sample(part=part, verdict="pass" if in_time else "unchecked", values=values)

    rows = shown(
        [
            sample("short PDF", 0.3, **{"our OCR": 5, "stock RapidOCR": 30}),
            sample("middling PDF", 0.5),
            sample("long PDF", 7),
            sample("long PDF", 1, in_time=False),
            sample("dense scan", 1, in_time=False, **{"stock RapidOCR": 9}),
        ]
    )
    assert rows["CPU time for a 3-page PDF / our OCR's"][::2] == ["0.06", "no"]
    assert rows["CPU time for a 3-page PDF / stock RapidOCR's"][::2] == ["0.01", "yes"]
    assert rows["CPU time for a 100-page PDF / a 10-page one's"][::2] == ["14.00", "no"]
    assert rows["CPU time for a dense A4 scan / stock RapidOCR's"][::2] == ["-", "-"]
    assert rows["PDFs and scans that ran out of time"][::2] == ["2", "no"]


def test_what_was_not_measured_meets_no_bar():
    assert {(row[0], row[2]) for row in shown([]).values()} == {("-", "-")}
    ours = [Sample(part="load", values={"direct": 900, "ours": 150})]
    assert shown(ours)["chats a second / LiteLLM's (not installed)"][0] == "-"
    assert shown(ours, 2)["ours"][-1] == "150"


def test_a_floor_takes_each_precision_at_its_own_rate():
    work = {f"OCR, {INT8}": 8e9, f"OCR, {FLOAT32}": 1e9}
    samples = [
        Sample(part="receipt", values={"direct": 2, "guarded": 2, "cpu": 1, "OCR": 0.6}),
        Sample(part="multiply-adds", label="receipt", values=work),
        Sample(part="matrix rate", values={INT8: 40e9, FLOAT32: 10e9}),
    ]
    assert shown(samples, -1)["OCR"] == ["600.0 ms", "60.0%", "9.00", "300.0 ms", "2.00"]


def test_multiply_adds_follow_the_input_s_size(tmp_path):
    constants = {
        "kernel": np.ones((6, 1, 3, 3), "f4"),
        "matrix": np.ones((8, 5), "i1"),
        "scale": np.ones((), "f4"),
    }
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["x", "kernel"], ["a"], group=3),
            helper.make_node("QuantizeLinear", ["a", "scale"], ["b"]),
            helper.make_node("MatMulInteger", ["b", "matrix"], ["y"]),
        ],
        "tiny",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 3, None, 10])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, None)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, tmp_path / "m.onnx")
    counted = Graph(tmp_path / "m.onnx")
    for rows in (4, 10):
        found = counted.multiply_adds({"x": [1, 3, rows + 2, 10]})
        assert found == {FLOAT32: 6 * rows * 8 * 9, INT8: 6 * rows * 8 * 5}


def test_one_photo_gives_new_ones_with_true_answers():
    traffic = Traffic([ROW], 0)
    asked = [traffic.photo()[0] for _ in range(7)]
    pictures = [Image.open(io.BytesIO(each.image)) for each in asked]
    assert {picture.size for picture in pictures} == {(640, 480)}
    assert len({picture.tobytes() for picture in pictures}) == 7
    assert {each.answer for each in asked} == {"Yes.", "No.", "2", "The photo shows some dogs."}
    assert all(("dog" in each.question) == (each.answer in ("Yes.", "2")) for each in asked)


def test_the_tool_turn_and_its_chat_hold_the_same_texts():
    turn = Traffic([ROW], 0).tool_turn()
    tools, chat = (json.loads(turn[n].partition(b"\r\n\r\n")[2])["messages"] for n in turn)
    results = [message["content"] for message in tools if message["role"] == "tool"]
    assert [message["content"] for message in chat] == [*results, tools[0]["content"]]
    assert len(set(results)) == 100
    assert all(4000 <= len(text) < 4400 and json.loads(text) for text in results)


def test_the_settings_reach_a_child_as_they_were_given(tmp_path, monkeypatch):
    settings = Settings(mode="shadow", fetch_hosts="a.test", rules=tmp_path / 'my "règles" 🙂.toml')
    monkeypatch.setenv("VERIDICAL_TOKEN", "secret")
    launcher = Launcher(tmp_path, settings.model_dump(mode="json"))
    assert "secret" not in launcher.environment.values()
    monkeypatch.delenv("VERIDICAL_TOKEN")
    assert load_settings(tmp_path / launcher.config.partition("=")[2], {}) == settings


def test_a_child_ends_with_its_block_and_a_failed_start_gives_the_cause(tmp_path):
    launcher = Launcher(tmp_path, {})
    with pytest.raises(VeridicalError, match="LiteLLM didn't start: Try"), launcher.mock() as mock:
        assert asyncio.run(client.rate(mock.port, Traffic([ROW], 0).chats(9), 3)) > 0
        with launcher.litellm(sys.executable, mock):
            pass
    assert mock.process.returncode is not None


def test_a_wrong_litellm_bin_is_an_error_and_no_skip(monkeypatch, tmp_path):
    monkeypatch.setenv("LITELLM_BIN", str(tmp_path / "none"))
    with pytest.raises(VeridicalError, match="LITELLM_BIN"):
        find_litellm()


@pytest.mark.models
def test_a_tiny_run_counts_real_model_runs_and_is_rebuilt_from_its_log(tmp_path, monkeypatch):
    def broken(_):
        raise VeridicalError("It broke.")

    def no_extra(_):
        raise MissingExtraError("Stock DETR takes too long to load for a test.")

    steps = {
        name: run._STEPS[name]
        for name in ("photos", "text-only chats", "tool results", "memory", "floors")
    }
    monkeypatch.setattr(run, "_STEPS", {"broken": broken, **steps})
    monkeypatch.setattr(run, "_DOCUMENT_STEPS", {"long PDFs": run._DOCUMENT_STEPS["long PDFs"]})
    monkeypatch.setattr(documents, "MIDDLING", 1)
    monkeypatch.setattr(documents, "LONG", 2)
    monkeypatch.setattr(run, "find_litellm", lambda: None)
    monkeypatch.setattr(parts, "require_models_extra", no_extra)
    audit, path = tmp_path / "private.jsonl", tmp_path / "log.jsonl"
    flags = ["--limit=1", f"--out={tmp_path}", "--token=hush-hush", f"--audit-log={audit}"]
    assert main(["bench", "speed", "--timeout-s=120", *flags]) == 2

    assert not audit.exists()
    assert not any(text in path.read_text() for text in ("hush-hush", "private.jsonl", "sk-"))
    [timings] = log.read(path).timings.values()
    found = {timing.sample.part: timing.sample for timing in timings if timing.sample}
    assert found["seen"].values["new"] >= 2
    assert (found["seen"].values["again"], found["memory"].values["torch"]) == (0, 0)
    assert found["photo"].verdict == found["chat"].verdict == "pass"
    assert set(found["tool results"].values) == {"tools", "chat"}
    assert {*STAGES, READING} - {"second look"} <= set(found["photo"].values)
    if sys.platform == "linux":
        assert 0 < found["long PDF"].values["parser"] < found["long PDF"].values["cpu"]

    written = (tmp_path / "summary.json").read_text()
    [result] = json.loads(written)["results"]
    assert (result["errors"], result["unfinished"]) == ({"broken: It broke.": 1}, 0)
    (tmp_path / "report.html").unlink()
    assert main(["report", str(tmp_path)]) == 0
    assert (tmp_path / "summary.json").read_text() == written
    assert "Where the CPU time goes" in (tmp_path / "report.html").read_text()
