"""A second look at the lines that an answer disputes."""

from functools import cache, partial

from veridical.perception.scene import Closeup, Scene, TextLine
from veridical.perception.sources.base import Context, Facts


def closeups(scene: Scene, context: Context) -> Facts:
    wanted = {line.box: line for line in scene.lines if line.box in context.needs.closeups}
    picture = cache(context.picture)

    def look(line: TextLine) -> Closeup:
        return context.models.reader.closeups(picture(), [line])[0]

    found = [context.once(("closeup", box), partial(look, line)) for box, line in wanted.items()]
    return {"closeups": tuple(found)} if found else {}
