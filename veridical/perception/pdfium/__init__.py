"""What runs in the child process that parses PDFs. It imports only PDFium and NumPy."""
