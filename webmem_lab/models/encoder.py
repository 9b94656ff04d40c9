"""Sentence embeddings, each computed once."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from diskcache import Cache
from numpy.typing import NDArray

from ..errors import ModelSetupError
from ..settings import cache_folder
from .cache import explained

Vectors = NDArray[np.float32]

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
VECTORS_IN_MEMORY = 50_000


@cache
def load_transformer(name: str, size: str = "") -> Any:
    """From disk if it is there, so that no network is needed after the first run."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return SentenceTransformer(name, local_files_only=True)
    except (OSError, ValueError):
        print(f"Downloading {name}{size and f' ({size})'}, once.", file=sys.stderr)
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise ModelSetupError(f"The encoder {name!r} is not on disk and could not be downloaded: {error}") from error


class VectorCache:
    """Vectors by content, in memory and on disk. A resumed study so gets the very same numbers."""

    def __init__(self, model: str) -> None:
        self._folder = cache_folder("vectors") / hashlib.sha256(model.encode()).hexdigest()[:16]
        with explained(self._folder):
            self._disk = Cache(self._folder)
        self._recent: dict[Any, Vectors] = {}

    def get(self, keys: Sequence[Any], compute: Callable[[list[Any]], Vectors]) -> Vectors:
        """One row for each key. `compute` is called once, with the keys that were never seen."""
        if len(self._recent) > VECTORS_IN_MEMORY:
            self._recent.clear()
        missing = []
        with explained(self._folder):
            for key in dict.fromkeys(keys):
                if key not in self._recent:
                    if (stored := self._disk.get(key)) is None:
                        missing.append(key)
                    else:
                        self._recent[key] = np.frombuffer(stored, np.float32)
        if missing:
            vectors = np.asarray(compute(missing), np.float32)
            with explained(self._folder), self._disk.transact():
                for key, vector in zip(missing, vectors, strict=True):
                    self._disk[key] = vector.tobytes()
                    self._recent[key] = vector
        return np.stack([self._recent[key] for key in keys])


class TextEncoder:
    """φ: texts to unit vectors, so that a dot product is a cosine."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._cache = VectorCache(name)
        self._line_tokens = lru_cache(100_000)(lambda line: len(self._tokenizer.encode(line, add_special_tokens=False)))

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row for each text."""
        if not len(texts):
            return self.encode([""])[:0]
        return self._cache.get(texts, lambda new: load_transformer(self.name).encode(new, normalize_embeddings=True))

    def similarity(self, query: str, texts: Sequence[str]) -> Vectors:
        """The cosine between the query and each text."""
        vectors = self.encode([query, *texts])
        return vectors[1:] @ vectors[0]

    def count_tokens(self, text: str) -> int:
        """By this encoder's tokenizer. Line by line, because pages repeat most of their lines."""
        return sum(map(self._line_tokens, text.splitlines()))

    @cached_property
    def _tokenizer(self) -> Any:
        from huggingface_hub import try_to_load_from_cache
        from tokenizers import Tokenizer

        # Reading the file spares a run whose vectors are all cached the seconds that importing torch takes.
        path = try_to_load_from_cache(self.name, "tokenizer.json") if self.name == DEFAULT_ENCODER else None
        if isinstance(path, str):
            tokenizer = Tokenizer.from_file(path)
        else:
            tokenizer = Tokenizer.from_str(load_transformer(self.name).tokenizer.backend_tokenizer.to_str())
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer


@cache
def text_encoder(name: str = DEFAULT_ENCODER) -> TextEncoder:
    """The process's one encoder of that name."""
    return TextEncoder(name)
