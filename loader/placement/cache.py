"""Learnt models on disk. A tree finds its own by its edges, wherever it was read from."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from arborvec import settings
from arborvec.errors import ArborvecError
from arborvec.loader.core.arrays import Ints
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.model_file import load_model, save_model
from arborvec.loader.models.taxonomy.model import TaxonomyModel, shipped
from arborvec.output import log

# Format 1 may have learnt from the vectors of a tokenizer with no vocabulary.
FORMAT = 2
_SAMPLE = 512
# The share of edges that a tree must still have in common with the one that a model learnt from.
_OVERLAP = 0.9
_MOST_MODELS = 32


def edge_sample(terms: Terms, parents: Ints, children: Ints) -> Ints:
    """The smallest hashes of these edges. Like trees keep like samples (MinHash)."""
    space = shipped().identity + (terms.encoder.identity if terms.encoder else "")
    texts, hashes = terms.texts, set()
    for child, parent in zip(children.tolist(), parents[children].tolist(), strict=True):
        vector = b"" if terms.encoder else terms.vectors[child, :8].tobytes()
        edge = ascii((space, texts[child], terms.names[parent], vector)).encode()
        hashes.add(int.from_bytes(hashlib.blake2b(edge, digest_size=7).digest()))
    return np.array(sorted(hashes)[:_SAMPLE], np.int64)


def still_fits(learnt: Ints, now: Ints) -> bool:
    either = np.union1d(learnt, now)[:_SAMPLE]
    return bool(np.isin(either, np.intersect1d(learnt, now)).mean() >= _OVERLAP)


def _folder() -> Path:
    return settings.cache() / f"rankers.format{FORMAT}"


def _newest_first() -> list[Path]:
    return sorted(_folder().glob("[!.]*.safetensors"), key=lambda path: -path.stat().st_mtime)


def find(edges: Ints) -> TaxonomyModel | None:
    # Another process may be pruning the folder, and a damaged file is only learnt again.
    with suppress(OSError):
        for path in _newest_first():
            with suppress(ArborvecError):
                model = load_model(path).model
                if isinstance(model, TaxonomyModel) and still_fits(model.edges, edges):
                    with suppress(OSError):
                        path.touch()
                    return model
    return None


def keep(model: TaxonomyModel) -> None:
    name = hashlib.sha256(model.edges.tobytes()).hexdigest()[:16]
    try:
        save_model(model, _folder() / f"{name}.safetensors")
        for path in _newest_first()[_MOST_MODELS:]:
            path.unlink(missing_ok=True)
    except (ArborvecError, OSError) as error:
        log.warning("What was learnt is not kept. %s Set ARBORVEC_CACHE to another folder.", error)
