"""Answers the parent's calls, one at a time, until its pipe closes."""

import faulthandler
import io
import os
from contextlib import closing, suppress
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from veridical.perception.pdfium import wire
from veridical.perception.pdfium.glyphs import glyphs_of
from veridical.perception.pdfium.limits import limit_memory
from veridical.perception.pdfium.lines import lines_of
from veridical.perception.pdfium.page import Page, RefusedError
from veridical.perception.pdfium.showing import shown

_OPEN_FILES, _OPEN_BYTES = 4, 128 * 2**20
_LOCKED = raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY

_Reply = tuple[dict[str, Any], np.ndarray | None]
_files: dict[str, tuple[pdfium.PdfDocument, int]] = {}


def serve() -> None:
    calls, replies = io.FileIO(0), io.FileIO(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints must not pass for a reply.
    limit_memory(wire.MOST_MEMORY_MB * 2**20)
    with suppress(EOFError, BrokenPipeError):
        wire.send(replies, {})
        while True:
            call, data = wire.receive(calls)
            # The parent kills us sooner, if it is still there.
            faulthandler.dump_traceback_later(wire.MOST_S + 1, exit=True)
            try:
                head, pixels = _answer(call, bytes(data))
            except RefusedError as error:
                head, pixels = {"refused": str(error)}, None
            except pdfium.PdfiumError as error:
                is_locked = error.err_code in _LOCKED
                head, pixels = {"refused": "encrypted" if is_locked else "broken"}, None
            faulthandler.cancel_dump_traceback_later()
            if pixels is None:
                wire.send(replies, head)
            else:
                wire.send(replies, head | {"shape": pixels.shape}, pixels.reshape(-1).data)
    os._exit(0)


def _answer(call: dict[str, Any], data: bytes) -> _Reply:
    if (name := call["file"]) not in _files and not data:
        return {"send": True}, None
    file, _ = _files[name] = _files.pop(name) if name in _files else _opened(data)
    with closing(Page(file, call["page"])) as page:
        head: dict[str, Any] = {"size": page.size, "count": len(file)}
        if call["for"] == "size":
            return head, None
        if call["for"] == "pixels":
            return head, page.render(page.fine_scale)
        glyphs = glyphs_of(page)
        seen = shown(page, glyphs)
        if call["for"] == "rest":
            with page.without(glyphs.handles(np.unique(glyphs.owner[seen.kept]))):
                return head, page.render(page.fine_scale)
        return head | {
            "lines": lines_of(glyphs, seen.kept),
            "has_traces": seen.has_traces,
            "is_whole": seen.is_whole,
            "is_empty": page.is_empty,
        }, seen.ground


def _opened(data: bytes) -> tuple[pdfium.PdfDocument, int]:
    while _files and (
        len(_files) >= _OPEN_FILES or sum(size for _, size in _files.values()) > _OPEN_BYTES
    ):
        _files.pop(next(iter(_files)))[0].close()
    file = pdfium.PdfDocument(data)
    file.init_forms()
    if file.formenv:
        raw.FPDF_RemoveFormFieldHighlight(file.formenv)
    return file, len(data)
