"""Plain shapes and lone numerals, which neither the detector nor OCR finds."""
