"""A chart's values, where its print is clear enough to measure."""

from veridical.perception.scene import Scene
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.plots.read import read_plot
from veridical.perception.sources.quality.flaws import HALF_LOST


def plot(scene: Scene, context: Context) -> Facts:
    if scene.is_photo or scene.quality.print_loss >= HALF_LOST:
        return {}
    return {"plot": context.once("plot", lambda: read_plot(context.picture(), scene.lines))}
