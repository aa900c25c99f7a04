"""Whether a question needs an image, and whether an answer claims to see one."""
