"""Terms to vectors, with sentence-transformers."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from arborvec import settings
from arborvec.errors import InputError
from arborvec.loader.arrays import Floats, spans
from arborvec.loader.pairs import spaced
from arborvec.output import progress, replacing


@dataclass(frozen=True)
class Encoder:
    """A model's name on the Hugging Face hub, or its folder."""

    name: str

    @classmethod
    def named(cls, name: "str | Encoder") -> "Encoder":
        return name if isinstance(name, Encoder) else cls(name)

    @classmethod
    def restore(cls, name: str, saved: str | None) -> "Encoder":
        """The encoder of a stored tree. Format 1 saved only the name."""
        return cls(name)

    def saved(self) -> str:
        """What a stored tree notes beside the name, for `restore`."""
        return json.dumps({"identity": self.identity})

    @property
    def identity(self) -> str:
        return self.name

    def encode(self, texts: Sequence[str]) -> Floats:
        return encode(texts, self.name)


def default_encoder(lang: str) -> Encoder:
    name = "all-MiniLM-L6-v2" if lang == "eng" else "paraphrase-multilingual-MiniLM-L12-v2"
    return Encoder.named(f"sentence-transformers/{name}")


@cache
def _model(encoder: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise InputError(
            "--encoder needs sentence-transformers. Install arborvec with its `encoder` extra: "
            "`uv sync --extra encoder`, or `pip install '.[encoder]'` in the checkout."
        ) from error
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return SentenceTransformer(encoder)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot load the encoder {encoder!r}: {cause}") from error


def encode(terms: Sequence[str], encoder: str) -> Floats:
    """One row a term. `encoder` is a model's name on the Hugging Face hub, or its folder."""
    model, parts = _model(encoder), []
    import torch

    from arborvec.loader.search.torch_sweep import cpu_has_bfloat16

    fast = torch.autocast("cpu", torch.bfloat16, enabled=cpu_has_bfloat16())
    with progress("Encoding", len(terms), "terms") as advance, fast:
        for span in spans(len(terms), 8192):
            batch = [spaced(term) for term in terms[span]]
            parts.append(model.encode(batch, batch_size=256, show_progress_bar=False))
            advance(len(batch))
    return np.concatenate(parts).astype(np.float32)


def encode_cached(terms: Sequence[str], encoder: str) -> Floats:
    """`encode`, kept in the cache: all of WordNet takes minutes, and each new guide needs it."""
    key = json.dumps([settings.FORMAT, encoder, terms]).encode()
    path = settings.cache() / "encoded" / f"{hashlib.sha256(key).hexdigest()[:16]}.npy"
    if not path.exists():
        vectors = encode(terms, encoder)
        with replacing(path) as scratch:
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(scratch, vectors)
    cached: Floats = np.load(path)
    return cached
