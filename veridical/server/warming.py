"""Does before the first request what that request would otherwise wait for."""

import gc

from PIL import Image, ImageDraw, ImageFont

from veridical.guard.engine import Engine
from veridical.guard.guard import check

_CHATS = (("What breed is this dog?", "A beagle."), ("Qué raza es este perro?", "Es un sabueso."))


def warm(engine: Engine) -> None:
    """Runs the models, Z3 and the test for foreign text once. No listener hears of it."""
    quiet = Engine(engine.settings.model_copy(update={"audit_log": None}), engine.load())
    image = Image.radial_gradient("L").resize((160, 128))
    ImageDraw.Draw(image).text((20, 50), "Gate 12", "white", ImageFont.load_default(24))
    if image.width * image.height <= engine.settings.max_image_mpx * 1e6:
        check(quiet, [image], "How many dogs are there?", "There are two dogs.")
    for question, answer in _CHATS:
        check(quiet, [], question, answer)
    gc.freeze()  # What is loaded stays, and a full collection of it would stall every request.
