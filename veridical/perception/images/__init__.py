"""Image files: decoding, encoding and erasing."""
