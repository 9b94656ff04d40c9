"""The α-weighted score and maximal marginal relevance. Leading axes hold many queries at once."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...errors import whole_number
from ...models.encoder import TextEncoder, Vectors

Rows = NDArray[np.intp]


def score(descriptions: Vectors, goal: Vectors, summary: Vectors, alpha: float) -> Vectors:
    """α·cos(φ(g), φ(d)) + (1 − α)·cos(φ(r), φ(d)). The vectors are unit, so one product gives both terms."""
    return (alpha * goal + (1 - alpha) * summary).astype(np.float32) @ descriptions.T


def top(scores: Vectors, count: int) -> Rows:
    """The rows with the highest scores, best first."""
    count = min(count, scores.shape[-1])
    rows = np.sort(np.argpartition(scores, -count)[..., -count:])
    return np.take_along_axis(rows, np.argsort(-np.take_along_axis(scores, rows, -1), kind="stable"), -1)


def mmr(scores: Vectors, descriptions: Vectors, k: int, mmr_lambda: float) -> Rows:
    """First the best, then each time the one that maximises λ·score − (1 − λ)·(highest cosine to those picked)."""
    picked = scores.argmax(-1, keepdims=True)
    redundancy = np.full_like(scores, -1)
    for _ in range(min(k, scores.shape[-1]) - 1):
        latest = descriptions[(*np.indices(scores.shape[:-1]), picked[..., -1])]
        redundancy = np.maximum(redundancy, (descriptions @ latest[..., None])[..., 0])
        marginal = mmr_lambda * scores - (1 - mmr_lambda) * redundancy
        np.put_along_axis(marginal, picked, -np.inf, -1)
        picked = np.concatenate([picked, marginal.argmax(-1, keepdims=True)], -1)
    return picked


def select(scores: Vectors, descriptions: Callable[[Rows], Vectors], k: int, mmr_lambda: float | None) -> Rows:
    """k of the top M = max(3k, 20) by MMR, or with no λ the plain top k."""
    if mmr_lambda is None:
        return top(scores, k)
    pool = top(scores, max(3 * k, 20))
    return np.take_along_axis(pool, mmr(np.take_along_axis(scores, pool, -1), descriptions(pool), k, mmr_lambda), -1)


def check_retrieval(k: int, **weights: float) -> None:
    whole_number("k, how many to retrieve,", k)
    for name, weight in weights.items():
        if not (isinstance(weight, int | float | np.number) and 0 <= weight <= 1):
            raise ValueError(f"{name} must be a number from 0 to 1, not {weight!r}")


class Index:
    """The embedded descriptions of a list of skills that only grows."""

    def __init__(self, encoder_name: str = "") -> None:
        self.encoder_name = encoder_name
        self.size = 0
        self._buffer: Vectors = np.empty((0, 0), np.float32)

    @property
    def vectors(self) -> Vectors:
        return self._buffer[: self.size]

    def extend(self, descriptions: Sequence[str], encoder: TextEncoder) -> None:
        if not descriptions:
            return
        new, size = encoder.encode(descriptions), self.size + len(descriptions)
        if size > len(self._buffer):  # room to spare, so that an addition seldom copies the rest
            self._buffer = np.resize(self._buffer, (size + size // 4, new.shape[1]))
        self._buffer[self.size : size], self.size = new, size
