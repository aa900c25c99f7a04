"""Pages of running text, in one column or two, with running heads."""

from collections.abc import Iterator

from veridical.benchmarks.generate.documents.drawing.paper import A4, SANS, SERIF, Paper
from veridical.benchmarks.generate.documents.locales import Locale
from veridical.benchmarks.generate.documents.truth import Document


def draw(locale: Locale, pages: int, *, is_dense: bool = False) -> Document:
    random = locale.random
    size = 9.5 if is_dense else random.uniform(10, 12)
    paper = Paper(random, A4, random.choice([*SERIF, *SANS]), size)
    columns = 1 if is_dense else random.choice([1, 1, 2])
    paper.leading = 1.25 if is_dense else paper.leading
    floor = paper.height - 70 if is_dense or pages > 1 else random.uniform(330, 600)
    width = (paper.span - 20 * (columns - 1)) / columns
    running_head, sentences = locale.filled("firm"), _sentences(locale)
    paragraphs: list[str] = []
    for page in range(pages):
        if page:
            paper.turn()
        paper.write(paper.margin, 32, running_head, scale=0.8, colour="#444444")
        paper.write(paper.width / 2, paper.height - 45, str(page + 1), "centre", scale=0.9)
        for column in range(columns):
            x, y = paper.margin + column * (width + 20), 65.0
            while y < floor - 7 * paper.step:
                if not paragraphs or random.random() < 0.15:
                    heading = locale.word("headings")
                    paper.write(x, y + 3, heading, bold=True, scale=1.25)
                    paragraphs.append(f"# {heading}")
                    y += 2 * paper.step
                said = [next(sentences) for _ in range(random.randint(3, 7))]
                while y + len(lines := paper.wrap(" ".join(said), width)) * paper.step > floor:
                    said.pop()
                y = paper.lines(x, y, lines) + 0.6 * paper.step
                paragraphs.append(" ".join(said))
    return Document("prose", locale.name, paper.pdf(), pages, paragraphs=paragraphs)


def _sentences(locale: Locale) -> Iterator[str]:
    parts = [_dealt(locale, name) for name in ("subjects", "deeds", "tails")]
    while True:
        yield " ".join(next(part) for part in parts).rstrip(".") + "."


def _dealt(locale: Locale, name: str) -> Iterator[str]:
    """Each wording comes once before any comes again, so that the text doesn't seem to loop."""
    wordings = locale.all(name)
    while True:
        yield from map(locale.fill, locale.random.sample(wordings, len(wordings)))
