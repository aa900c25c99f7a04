"""Trains the image gate on the text beside this file. Run it with `make gate`.

The text is model-written. One line in twenty is held out, for the error rates that this prints.
It takes about five minutes on two cores.
"""

import csv
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from veridical.perception.models import encoder
from veridical.reasoning.gate import heads

HERE = Path(__file__).parent
STANCES = ("admits", "general", "sees")
CLASSES = {"need": 2, "stance": len(STANCES)}
RANK, EPOCHS, BATCH, RATE = 8, 3, 24, 3e-3
WORDS_SHARE = 0.25
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# What surrounds a question says nothing of its need, so both classes get it.
BEFORE = (
    "Hi! ",
    "Quick question: ",
    "Please help. ",
    "Question: ",
    "Hey, ",
    "You are an expert. ",
    "Answer the question and give the final value at the end.\nQuestion: ",
    "Hint: give the letter or the number, e.g., A or 3, on the last line.\nQuestion: ",
)
AFTER = (
    " Thanks!",
    " Be brief.",
    " Explain why.",
    "\nAnswer with one word.",
    " Reply in JSON.",
    " Give just the number.",
    " Answer with a number only.",
    "\nAnswer with the option's letter.",
    "\nA. first\nB. second\nC. third\nD. none",
    " Answer briefly.",
    " Answer yes or no.",
    "\nThink step by step.",
    "\nChoices:\n(A) yes\n(B) no",
)


def rows(folder):
    for path in sorted((HERE / folder).glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                yield [cell.replace("\\n", "\n") for cell in row]


def question_groups():
    """Lists of (text, class). The two sides of a pair stay in one group."""
    random = Random(0)
    groups = [[(needs, 1), (free, 0)] for _, needs, free in rows("questions")]
    groups += [[(text, 0)] for _, text in rows("prompts")]
    for group in groups:
        before, after = random.choice(BEFORE), random.choice(AFTER)
        dress = random.choice(
            [
                lambda text, before=before: before + text,
                lambda text, after=after: text + after,
                lambda text: text.lower().rstrip("?."),
            ]
        )
        if random.random() < 0.3:
            group += [(dress(text), label) for text, label in group]
    return groups


def answer_groups():
    return [
        [(text, STANCES.index(label))]
        + [(" ".join(text.split()[:24]), STANCES.index(label))]
        * (label != "admits" and len(text.split()) > 30)
        for label, text in rows("answers")
    ]


def fit_words(texts, labels, classes):
    ids = [torch.tensor(heads.buckets(text)) for text in texts]
    offsets = torch.tensor([0, *map(len, ids[:-1])]).cumsum(0)
    weights = torch.zeros(heads.BUCKETS, classes, requires_grad=True)
    flat = torch.cat(ids)
    optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        logits = F.embedding_bag(flat, weights, offsets, mode="sum")
        value = F.cross_entropy(logits, labels, reduction="sum")
        value = value + weights.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    return weights.detach()


class Adapted(nn.Module):
    """`veridical.perception.encoder` in torch, with a trainable adapter and the two heads."""

    def __init__(self, weights):
        super().__init__()
        self.base = {k: torch.tensor(v, device=DEVICE).float() for k, v in weights.items()}
        self.names = [
            key.removesuffix(".weight")
            for key, value in self.base.items()
            if key.startswith("encoder.")
            and value.ndim == 2
            and int(key.split(".")[2]) < encoder.LAYERS
        ]
        shapes = [self.base[f"{name}.weight"].shape for name in self.names]
        self.up = nn.ParameterList(torch.zeros(out, RANK) for out, _ in shapes)
        self.down = nn.ParameterList(torch.randn(RANK, wide) / wide**0.5 for _, wide in shapes)
        self.heads = nn.ModuleDict({name: nn.Linear(384, n) for name, n in CLASSES.items()})

    def linear(self, x, name):
        at = self.names.index(name)
        change = F.linear(F.linear(x, self.down[at]), self.up[at])
        return F.linear(x, self.base[f"{name}.weight"], self.base[f"{name}.bias"]) + change

    def norm(self, x, change, name):
        scale, shift = (self.base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return F.layer_norm(x + change, [384], scale, shift, 1e-12)

    def forward(self, sequences, head):
        ids = nn.utils.rnn.pad_sequence(sequences, batch_first=True).to(DEVICE)
        mask, base = ids > 0, self.base
        places = base["embeddings.position_embeddings.weight"][: ids.shape[1]]
        places = places + base["embeddings.token_type_embeddings.weight"][0]
        x = self.norm(places, base["embeddings.word_embeddings.weight"][ids], "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(encoder.LAYERS)):
            parts = (
                self.linear(x, f"{layer}.attention.self.{p}") for p in ("query", "key", "value")
            )
            split = (part.unflatten(2, (encoder.HEADS, -1)).transpose(1, 2) for part in parts)
            mixed = F.scaled_dot_product_attention(*split, mask[:, None, None])
            change = self.linear(
                mixed.transpose(1, 2).flatten(2), f"{layer}.attention.output.dense"
            )
            x = self.norm(x, change, f"{layer}.attention.output")
            wide = F.gelu(self.linear(x, f"{layer}.intermediate.dense"), approximate="tanh")
            x = self.norm(x, self.linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        return self.heads[head]((x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


def examples(tokenizer, groups):
    texts = [(heads.excerpt(text), label) for group in groups for text, label in group]
    return [(text, torch.tensor(tokenizer.encode(text).ids), label) for text, label in texts]


def batches(own):
    """Of about one length each, since padding would treble the work."""
    lengths = torch.tensor([len(sequence) for _, sequence, _ in own])
    return (lengths * (1 + 0.3 * torch.rand(len(own)))).argsort().split(BATCH)


def train(weights, data):
    torch.manual_seed(0)
    model = Adapted(weights).to(DEVICE)
    steps = [
        (name, [own[at] for at in batch])
        for _ in range(EPOCHS)
        for name, own in data.items()
        for batch in batches(own)
    ]
    Random(0).shuffle(steps)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, len(steps), pct_start=0.1)
    for name, batch in steps:
        _, sequences, labels = zip(*batch, strict=True)
        optimiser.zero_grad()
        target = torch.tensor(labels, device=DEVICE)
        F.cross_entropy(model(list(sequences), name), target, label_smoothing=0.04).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
    return model.eval()


def save(path, tensors):
    np.savez_compressed(path, **{k: v.detach().cpu().half().numpy() for k, v in tensors.items()})


@torch.no_grad()
def confusion(model, name, held_out):
    table = np.zeros((CLASSES[name],) * 2, int)
    for _, sequence, label in held_out:
        table[label, int(model([sequence], name).argmax())] += 1
    return table


def main():
    tokenizer, weights = encoder.load_base()
    groups = {"need": question_groups(), "stance": answer_groups()}
    data = {
        name: examples(tokenizer, [group for at, group in enumerate(own) if at % 20])
        for name, own in groups.items()
    }
    model = train(weights, data)
    for name, own in groups.items():
        table = confusion(model, name, examples(tokenizer, own[::20]))
        print(f"{name}, held out (a row for each true class):\n{table}")

    adapter = {
        f"{name}.{side}": getattr(model, side)[at]
        for at, name in enumerate(model.names)
        for side in ("up", "down")
    }
    save(Path(encoder.__file__).with_name(encoder.ADAPTER_FILE), adapter)
    for name, own in data.items():
        texts, _, labels = zip(*own, strict=True)
        head = {
            "words": fit_words(texts, torch.tensor(labels), CLASSES[name]),
            "words_share": torch.tensor(WORDS_SHARE),
            "out": model.heads[name].weight.T * (1 - WORDS_SHARE),
            "out_bias": model.heads[name].bias * (1 - WORDS_SHARE),
        }
        save(Path(heads.__file__).with_name(f"{name}.npz"), head)


if __name__ == "__main__":
    main()
