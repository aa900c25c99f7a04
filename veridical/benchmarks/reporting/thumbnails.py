"""Small copies of images, for the log and the page."""

import base64
import hashlib
import io

from veridical._errors import InputError
from veridical.benchmarks.reporting.results import Thumbnail
from veridical.perception.images.decode import decode


def thumbnail(data: bytes, side_px: int = 360) -> Thumbnail:
    digest = hashlib.sha256(data).hexdigest()
    try:
        picture = decode(data)
    except InputError:
        return Thumbnail(sha256=digest, width=0, height=0, url="")
    picture.pixels.thumbnail((side_px, side_px))
    buffer = io.BytesIO()
    picture.pixels.save(buffer, "JPEG", quality=70)
    url = "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
    return Thumbnail(sha256=digest, width=picture.size[0], height=picture.size[1], url=url)
