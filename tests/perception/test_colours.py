import pytest
from PIL import Image, ImageDraw

from veridical.perception.images.decode import Picture
from veridical.perception.sources.colours import shades


@pytest.mark.parametrize(
    ("paint", "name"), [("#c81414", "red"), ("#1446c8", "blue"), ("#111", "black")]
)
def test_the_colour_is_the_object_s_and_not_its_background_s(paint, name):
    image = Image.new("RGB", (120, 120), "#30a030")
    ImageDraw.Draw(image).ellipse((14, 14, 106, 106), paint)
    found = {s.name: s for s in shades(Picture(image, image.size, False), (10, 10, 110, 110))}
    assert found[name].surely > 0.9
    assert found["green"].surely < 0.1 < found["green"].possibly
    assert found["yellow"].possibly < 0.025
