"""Texts to vectors, with sentence-transformers. Only a text that is not cached loads it."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from arborvec.errors import InputError, StateError
from arborvec.loader.arrays import Floats, spans
from arborvec.loader.pairs import spaced
from arborvec.loader.text_cache import TextCache
from arborvec.output import log, progress
from arborvec.settings import PathLike

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Models whose own files do not say which prefix they were trained with.
_PREFIXES = {r"(^|[-_])e5-(small|base|large)(?!-instruct)": "query: "}
# Every model has one of these.
_CONFIG_FILES = ("modules.json", "config.json")
_FOLDER_HASH = "sha256:"
_TEXTS_AT_ONCE = 8192
_CHARACTERS_A_BATCH = 8192


@dataclass(frozen=True)
class Encoder:
    """A sentence-transformers model, with the prefix that goes before each text.

    >>> Encoder.named("intfloat/e5-small-v2").encode(["green tea"]).shape
    (1, 384)
    """

    # A name on the Hugging Face hub, or a folder's absolute path.
    name: str
    prefix: str = ""
    # The revision that a stored tree or model was made with. None takes the one at hand.
    pinned: str | None = None

    @classmethod
    def named(cls, name: "PathLike | Encoder") -> "Encoder":
        if isinstance(name, Encoder):
            return name
        title = Path(name).name.lower()
        prefixes = (prefix for pattern, prefix in _PREFIXES.items() if re.search(pattern, title))
        return cls(_absolute(name), next(prefixes, ""))

    @classmethod
    def restore(cls, name: str, saved: str | None) -> "Encoder":
        """The encoder of a stored tree or model. Format 1 saved nothing, and used no prefix."""
        if saved is None:
            return cls(_absolute(name))
        noted = json.loads(saved)
        return cls(name, noted["prefix"], noted["revision"])

    def saved(self) -> str:
        """What to note beside the name, for `restore`."""
        return json.dumps({"prefix": self.prefix, "revision": self.revision})

    @property
    def revision(self) -> str:
        """A commit on the hub, or a hash of a folder's files."""
        return self.pinned or self._revision_at_hand

    @property
    def identity(self) -> str:
        """Equal for two encoders that give the same vectors. It needs no network once fetched."""
        return f"{self.revision} {self.prefix!r}" if self.prefix else self.revision

    def encode(self, texts: Sequence[str]) -> Floats:
        """One float32 row a text. Underscores read as spaces."""
        stored, vectors = self._cache, np.empty((0, 0), np.float32)
        with progress("Encoding", len(texts), "texts") as advance:
            for span in spans(len(texts), _TEXTS_AT_ONCE):
                batch = [spaced(text) for text in texts[span]]
                found = dict(zip(batch, stored.read(batch), strict=True))
                if new := [text for text, vector in found.items() if vector is None]:
                    fresh = _run(_model(self.name, self.revision), new, self.prefix)
                    stored.write(new, fresh)
                    found.update(zip(new, fresh, strict=True))
                part = np.array([found[text] for text in batch])
                if not span.start:
                    vectors = np.empty((len(texts), part.shape[1]), np.float32)
                vectors[span] = part
                advance(len(batch))
        return vectors

    def load(self) -> None:
        """Load the model now, so that the first new text does not wait for it."""
        _run(_model(self.name, self.revision), ["ready"], self.prefix)

    @cached_property
    def _revision_at_hand(self) -> str:
        if Path(self.name).is_absolute() or self.name.startswith("."):
            return _folder_hash(Path(self.name))
        return _hub_commit(self.name)

    @cached_property
    def _cache(self) -> TextCache:
        if self.revision.startswith(_FOLDER_HASH) and self.revision != self._revision_at_hand:
            raise StateError(
                f"The encoder in {self.name} has changed since the tree or model was made. "
                "Put its old files back, or make them again with the new ones."
            )
        log.info("Embedding texts with %s.", self.name)
        return TextCache(self.identity)


def default_encoder(lang: str) -> Encoder:
    """The encoder for texts in this language, where the user names none."""
    return Encoder.named(ENGLISH if lang in ("eng", "en") else MULTILINGUAL)


def _absolute(name: PathLike) -> str:
    folder = Path(name).expanduser()
    return str(folder.resolve() if str(name) and folder.is_dir() else name)


def _folder_hash(folder: Path) -> str:
    if not any((folder / name).is_file() for name in _CONFIG_FILES):
        cause = "holds no sentence-transformers model" if folder.is_dir() else "does not exist"
        raise InputError(f"Cannot load the encoder: the folder {folder} {cause}.")
    digest = hashlib.sha256()
    for file in sorted(folder.rglob("*")):
        inner = file.relative_to(folder)
        if file.is_file() and file.suffix != ".md" and not any(p[0] == "." for p in inner.parts):
            with file.open("rb") as stream:
                digest.update(inner.as_posix().encode())
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return _FOLDER_HASH + digest.hexdigest()


def _hub_commit(name: str) -> str:
    """The commit that this machine has fetched. Only a model that it lacks needs the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repositories = [name] if "/" in name else [f"sentence-transformers/{name}", name]
    folder, failure = os.environ.get("SENTENCE_TRANSFORMERS_HOME"), None
    for find in (try_to_load_from_cache, hf_hub_download):
        for repository in repositories:
            for file in _CONFIG_FILES:
                try:
                    if isinstance(path := find(repository, file, cache_dir=folder), str):
                        return Path(path).parent.name
                except Exception as error:  # The hub's client has no base for its errors.
                    failure = error
    raise _unloadable(name, failure) from failure


def _unloadable(name: str, error: Exception | None) -> InputError:
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return InputError(
        f"Cannot load the encoder {name!r}: {cause}. Check the name and the network, or give "
        "--encoder a model's folder."
    )


@cache
def _model(name: str, revision: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return SentenceTransformer(
            name, revision=None if revision.startswith(_FOLDER_HASH) else revision
        )
    except (OSError, ValueError) as error:
        raise _unloadable(name, error) from error


def _run(model: Any, texts: list[str], prefix: str) -> Floats:
    import torch

    from arborvec.loader.search.torch_sweep import cpu_has_bfloat16

    # Long definitions in batches as large as those of names would take gigabytes.
    size = int(
        np.clip(_CHARACTERS_A_BATCH // np.percentile(list(map(len, texts)), 90).clip(1), 32, 256)
    )
    with torch.autocast("cpu", torch.bfloat16, enabled=cpu_has_bfloat16()):
        vectors = model.encode(
            texts, prompt=prefix or None, batch_size=size, show_progress_bar=False
        )
    return np.asarray(vectors, np.float32)
