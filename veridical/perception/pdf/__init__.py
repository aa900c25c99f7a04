"""The pages of a PDF: their own text, and their pixels. The parser runs in a child process."""

from veridical.perception.pdf.pages import UnreadablePdfError, is_pdf, page_count, render

__all__ = ["UnreadablePdfError", "is_pdf", "page_count", "render"]
