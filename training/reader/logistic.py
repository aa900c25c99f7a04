"""Logistic regression, for the linear models beside the network."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch.nn import functional as F


def fit(
    logits: Callable[[torch.Tensor], torch.Tensor], size: int, truth: Sequence[bool], decay: float
) -> np.ndarray:
    """`logits` takes the weights, of which there are `size`."""
    weights, wanted = torch.zeros(size, requires_grad=True), torch.tensor(truth).float()
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = F.binary_cross_entropy_with_logits(logits(weights), wanted, reduction="sum")
        (value := value + decay * weights.square().sum()).backward()
        return value

    optimiser.step(loss)
    return weights.detach().numpy()
