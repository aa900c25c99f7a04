"""Error rates on the phrases and the concepts that the first stage of training holds out."""

from collections import defaultdict

import numpy as np

from training.labels.concepts import CONCEPTS, is_held_out
from training.labels.examples import Text, fits
from veridical.reasoning.reader.fields import Labels


def _share(what: str, hits: np.ndarray) -> None:
    print(f"  {what}: {hits.mean():.2%} of {hits.size}")


def report(labels: Labels) -> None:
    """Each concept's first phrase is a key, and each phrase that training never saw is a label."""
    senses, unseen, seen = defaultdict(list), {}, set()
    for name, concept in CONCEPTS.items():
        seen.add(concept.phrases[0].text)
        for phrase in concept.phrases[1:]:
            senses[phrase.text].append((name, 1.0))
            if not is_held_out(concept, phrase):
                seen.add(phrase.text)
            elif "{" not in phrase.text and phrase.is_a_key and phrase.is_a_label:
                unseen[phrase.text] = concept
    keys = [Text(each.phrases[0].text, ((name, 1),)) for name, each in CONCEPTS.items()]
    for title, is_new in (("phrases", False), ("concepts", True)):
        own = {t: c for t, c in unseen.items() if t not in seen and is_held_out(c) == is_new}
        found = labels.likeness([key.text for key in keys], list(own))
        wanted = fits(keys, [Text(text, tuple(senses[text])) for text in own])
        right = found[[list(CONCEPTS).index(c.name) for c in own.values()], range(len(own))]
        print(f"Held-out {title}")
        _share("the best key fits", wanted[found.argmax(0), range(len(own))] >= 0.5)
        for least in (0.2, 0.5, 0.75):
            _share(f"its own key gets {least}", right >= least)
            _share(f"an unrelated key gets {least}", found[wanted == 0] >= least)
        _share("taken for a label", labels.naming(list(own)) >= 0.5)
        copied, made_up = labels.copied(list(own)) >= 0.5, ["!" in c.marks for c in own.values()]
        _share("a copied key is taken for one", copied[~np.array(made_up)])
        if any(made_up):
            _share("a made-up key is taken for copied", copied[made_up])
