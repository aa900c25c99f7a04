"""Does before the first request what that request would otherwise wait for."""

import gc

from PIL import Image, ImageDraw, ImageFont

from veridical.guard.engine import Engine
from veridical.guard.guard import check


def warm(engine: Engine) -> None:
    """Runs the models and Z3 once. No listener hears of it."""
    quiet = Engine(engine.settings.model_copy(update={"audit_log": None}), engine.load())
    image = Image.radial_gradient("L").resize((160, 128))
    ImageDraw.Draw(image).text((20, 50), "Gate 12", "white", ImageFont.load_default(24))
    if image.width * image.height <= engine.settings.max_image_mpx * 1e6:
        check(quiet, [image], "How many dogs are there?", "There are two dogs.")
    check(quiet, [], "What breed is this dog?", "A beagle.")
    gc.freeze()  # What is loaded stays, and a full collection of it would stall every request.
