"""Texts to vectors. Only a text that is not cached loads a model.

A few texts go through the default models in NumPy, and all else through sentence-transformers.
"""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np

from arborvec.errors import InputError, StateError
from arborvec.loader.core import devices
from arborvec.loader.core.arrays import Floats, spans
from arborvec.loader.core.cpu_features import cpu_has_bfloat16
from arborvec.loader.core.pairs import spaced
from arborvec.loader.text.language import Language
from arborvec.loader.text.numpy_bert import NumpyBert
from arborvec.loader.text.vector_cache import TextCache
from arborvec.output import log, progress
from arborvec.settings import PathLike

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Models whose own files do not say which prefix they were trained with.
_PREFIXES = {r"(^|[-_])e5-(small|base|large)(?!-instruct)": "query: "}
_PROMPTS_FILE = "config_sentence_transformers.json"
# Names of prompts for comparing like with like, the most fitting first.
_SYMMETRIC_PROMPTS = ("sts", "sentencesimilarity", "similarity", "textmatching", "clustering")
_WEIGHT_SUFFIXES = (".safetensors", ".bin")
# A tokenizer that was built without its files has special tokens, and at most a word boundary.
_FEWEST_TOKENS = 3
# Every model has one of these.
_CONFIG_FILES = ("modules.json", "config.json")
_FOLDER_HASH = "sha256:"
_TEXTS_AT_ONCE = 8192
_CHARACTERS_A_BATCH = 8192
# NumPy encodes this much in less time than sentence-transformers takes to be imported.
_CHARACTERS_FOR_NUMPY = 20_000


@dataclass(frozen=True)
class SentenceEncoder:
    """A sentence-transformers model, with the prefix that goes before each text.

    >>> SentenceEncoder.named("intfloat/e5-small-v2").encode(["green tea"]).shape
    (1, 384)
    """

    # A name on the Hugging Face hub, or a folder's absolute path.
    name: str
    # The prefix that a stored tree or model was made with. None takes the one that suits the model.
    pinned_prefix: str | None = None
    # The revision that a stored tree or model was made with. None takes the one at hand.
    pinned: str | None = None

    @classmethod
    def named(cls, name: "PathLike | SentenceEncoder") -> "SentenceEncoder":
        if isinstance(name, SentenceEncoder):
            return name
        title = Path(name).name.lower()
        prefixes = (prefix for pattern, prefix in _PREFIXES.items() if re.search(pattern, title))
        return cls(_absolute(name), next(prefixes, None))

    @classmethod
    def restore(cls, name: str, saved: str | None) -> "SentenceEncoder":
        """The encoder of a stored tree or model. Format 1 saved nothing, and used no prefix."""
        if saved is None:
            return cls(_absolute(name), "")
        noted = json.loads(saved)
        return cls(name, noted["prefix"], noted["revision"])

    def saved(self) -> str:
        """What to note beside the name, for `restore`."""
        return json.dumps({"prefix": self.prefix, "revision": self.revision})

    def moved_to(self, folder: PathLike) -> "SentenceEncoder":
        """The same encoder in another folder, which must hold the same files."""
        if not self.revision.startswith(_FOLDER_HASH):
            raise InputError(
                f"The encoder {self.name} comes from the hub, so it has no folder to move. "
                "To change the encoder, load the tree again."
            )
        if _folder_hash(Path(_absolute(folder))) != self.revision:
            raise InputError(
                f"The files in {folder} are not those that {self.name} had. "
                "To change the encoder, load the tree again."
            )
        return replace(self, name=_absolute(folder), pinned=self.revision)

    @cached_property
    def prefix(self) -> str:
        """What goes before each text. Without one, a model applies its own default prompt."""
        if self.pinned_prefix is not None:
            return self.pinned_prefix
        try:
            file = _prompts_file(self.name, self.revision)
            return _declared_prompt(json.loads(file.read_bytes())) if file else ""
        except (OSError, ValueError) as error:
            raise _unloadable(self.name, error) from error

    @property
    def revision(self) -> str:
        """A commit on the hub, or a hash of a folder's files."""
        return self.pinned or self._revision_at_hand

    @property
    def identity(self) -> str:
        """A text that stands for the model and its prefix.

        Equal for two encoders that give the same vectors. It needs no network once fetched.
        """
        return f"{self.revision} {self.prefix!r}" if self.prefix else self.revision

    def encode(self, texts: Sequence[str]) -> Floats:
        """One float32 row a text. Underscores read as spaces."""
        stored, vectors = self._cache, np.empty((0, 0), np.float32)
        cut: list[str] = []
        with progress("Encoding", len(texts), "texts") as advance:
            for span in spans(len(texts), _TEXTS_AT_ONCE):
                batch = [spaced(text) for text in texts[span]]
                found = dict(zip(batch, stored.read(batch), strict=True))
                if new := [text for text, vector in found.items() if vector is None]:
                    model = self._loaded(new)
                    fresh = _run(model, new, self.prefix)
                    cut += _too_long(model, new, self.prefix)
                    stored.write(new, fresh)
                    found.update(zip(new, fresh, strict=True))
                part = np.array([found[text] for text in batch])
                if not span.start:
                    vectors = np.empty((len(texts), part.shape[1]), np.float32)
                vectors[span] = part
                advance(len(batch))
        if cut:
            log.warning(
                "The encoder reads only the first %d tokens of a text, so it cut %d, such as %r. "
                "Shorten them, or choose an --encoder that reads more.",
                model.max_seq_length,
                len(cut),
                cut[0][:40] + "...",
            )
        return vectors

    def load(self) -> None:
        """Load the model now, so that the first new text does not wait for it."""
        _run(self._loaded(["ready"]), ["ready"], self.prefix)

    def is_quick_with(self, texts: Sequence[str]) -> bool:
        """Whether encoding these needs neither a download nor torch."""
        if self.name not in (ENGLISH, MULTILINGUAL) or not _fetched_commit(self.name):
            return False
        found = zip(texts, self._cache.read([spaced(text) for text in texts]), strict=True)
        return bool(self._in_numpy([text for text, vector in found if vector is None]))

    def _loaded(self, texts: list[str]) -> Any:
        """The form of the model that is done soonest with these texts."""
        if model := self._in_numpy(texts):
            return model
        return _model(self.name, self.revision, devices.chosen(or_mps=True))

    def _in_numpy(self, texts: list[str]) -> NumpyBert | None:
        if (
            self.name in (ENGLISH, MULTILINGUAL)
            and sum(map(len, texts)) <= _CHARACTERS_FOR_NUMPY
            and devices.named() in (None, "cpu")
            and (folder := _snapshot(self.name, self.revision)[1])
        ):
            return _numpy_model(folder)
        return None

    @cached_property
    def _revision_at_hand(self) -> str:
        if Path(self.name).is_absolute() or self.name.startswith("."):
            return _folder_hash(Path(self.name))
        return _fetched_commit(self.name) or _hub_commit(self.name)

    @cached_property
    def _cache(self) -> TextCache:
        if self.revision.startswith(_FOLDER_HASH) and self.revision != self._revision_at_hand:
            raise StateError(
                f"The encoder in {self.name} has changed since the tree or model was made. "
                "Put its old files back, or make them again with the new ones."
            )
        _announce(self.name)
        return TextCache(self.identity)


@cache
def _announce(name: str) -> None:
    log.info("Embedding texts with %s.", name)


def default_encoder(lang: str) -> SentenceEncoder:
    """The encoder for texts in this language, where the user names none."""
    return SentenceEncoder.named(ENGLISH if Language.of(lang).is_english else MULTILINGUAL)


def _absolute(name: PathLike) -> str:
    folder = Path(name).expanduser()
    return str(folder.resolve() if str(name) and folder.is_dir() else name)


def _folder_hash(folder: Path) -> str:
    if not any((folder / name).is_file() for name in _CONFIG_FILES):
        cause = "holds no sentence-transformers model" if folder.is_dir() else "does not exist"
        raise InputError(
            f"Cannot load the encoder: the folder {folder} {cause}. If a tree's encoder has "
            "moved, run `arborvec update --encoder FOLDER`."
        )
    digest = hashlib.sha256()
    for file in sorted(folder.rglob("*")):
        inner = file.relative_to(folder)
        if file.is_file() and file.suffix != ".md" and not any(p[0] == "." for p in inner.parts):
            with file.open("rb") as stream:
                digest.update(inner.as_posix().encode())
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return _FOLDER_HASH + digest.hexdigest()


def _repositories(name: str) -> list[str]:
    return [name] if "/" in name else [f"sentence-transformers/{name}", name]


def _fetched_commit(name: str) -> str | None:
    """The commit that this machine has fetched. Only a model that it lacks needs the network."""
    for repository in _repositories(name):
        with suppress(OSError, ValueError):
            commit = (_downloads(repository) / "refs" / "main").read_text("ascii").strip()
            if _snapshot(repository, commit)[1]:
                return commit
    return None


def _hub_commit(name: str) -> str:
    from huggingface_hub import hf_hub_download

    folder, failure = os.environ.get("SENTENCE_TRANSFORMERS_HOME"), None
    for repository in _repositories(name):
        for file in _CONFIG_FILES:
            try:
                return Path(hf_hub_download(repository, file, cache_dir=folder)).parent.name
            except Exception as error:  # The hub's client has no base for its errors.
                failure = error
    raise _unloadable(name, failure) from failure


def _downloads(repository: str) -> Path:
    """A repository's folder in the hub's documented cache, whose client is slow to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    home = os.environ.get("SENTENCE_TRANSFORMERS_HOME") or HF_HUB_CACHE
    return Path(home, "--".join(["models", *repository.split("/")]))


def _snapshot(name: str, revision: str) -> tuple[str, Path | None]:
    """A hub model's repository, and the folder with what this machine has fetched of it."""
    for repository in _repositories(name):
        folder = _downloads(repository) / "snapshots" / revision
        if any((folder / file).is_file() for file in _CONFIG_FILES):
            return repository, folder
    return _repositories(name)[0], None


def _prompts_file(name: str, revision: str) -> Path | None:
    is_folder = revision.startswith(_FOLDER_HASH)
    repository, folder = (name, Path(name)) if is_folder else _snapshot(name, revision)
    if folder and (folder / _PROMPTS_FILE).is_file():
        return folder / _PROMPTS_FILE
    # The weights are fetched after this file, so a model that has them has no such file.
    if is_folder or (folder and any(f.suffix in _WEIGHT_SUFFIXES for f in folder.rglob("*"))):
        return None

    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    home = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    try:
        return Path(hf_hub_download(repository, _PROMPTS_FILE, revision=revision, cache_dir=home))
    except Exception as error:  # The hub's client has no base for its errors.
        if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
            return None
        raise _unloadable(name, error) from error


def _declared_prompt(config: dict[str, Any]) -> str:
    """The prompt for comparing terms with one another, among those that a model declares."""
    if config.get("default_prompt_name"):
        return ""
    declared = (config.get("prompts") or {}).items()
    prompts = {re.sub("[^a-z]", "", name.lower()): str(text) for name, text in declared if text}
    # A prompt for queries alone is an instruction to search, and plain texts go without it.
    marks_texts = prompts.keys() & {"document", "passage"}
    names = (*_SYMMETRIC_PROMPTS, *(("query", "document", "passage") if marks_texts else ()))
    return next((prompts[name] for name in names if name in prompts), "")


def _unloadable(name: str, error: Exception | None) -> InputError:
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return InputError(
        f"Cannot load the encoder {name!r}: {cause}. Check the name and the network, or give "
        "--encoder a model's folder."
    )


class _NoVocabularyError(Exception):
    """The model's tokenizer has no vocabulary.

    transformers builds an empty tokenizer if its files are missing, and raises nothing.
    """


@cache
def _numpy_model(folder: Path) -> NumpyBert | None:
    """None if the files are not whole. `_model` then fetches the rest, or says what is wrong."""
    try:
        return NumpyBert(folder)
    except MemoryError:
        raise
    except Exception:  # tokenizers raises plain exceptions.
        return None


@cache
def _model(name: str, revision: str, device: str) -> Any:
    """The model from disk. The hub is asked only for one that is not whole there."""
    is_folder = revision.startswith(_FOLDER_HASH)
    folder = Path(name) if is_folder else _snapshot(name, revision)[1]
    # By its folder: given a name, the hub's client goes online even with `local_files_only`.
    sources: list[tuple[str, str | None]] = [(str(folder), None)] if folder else []
    for source in sources if is_folder else [*sources, (name, revision)]:
        try:
            model = _read_model(*source)
        except MemoryError:
            raise
        except Exception as error:  # The libraries have no base for their errors.
            failure = error
            if _is_damage(error) or _needs_own_code(error):
                break
        else:
            with devices.memory_errors():
                return model.to(device)
    if _needs_own_code(failure):
        cause = "it needs code of its own, which arborvec never runs. Choose another --encoder"
    elif _is_damage(failure):
        mend = "Copy them again"
        folder = folder or _snapshot(name, revision)[1]
        if folder and not is_folder:
            mend = f"Delete {folder.parent.parent}, and they are fetched again"
        cause = f"its weights are cut short, damaged or a Git LFS pointer. {mend}"
    elif isinstance(failure, _NoVocabularyError):
        mend = "Copy its files again" if is_folder else "Its download failed: check the network"
        cause = f"its tokenizer has no vocabulary, so all texts would get one vector. {mend}"
    else:
        raise _unloadable(name, failure) from failure
    raise InputError(f"Cannot load the encoder {name!r}: {cause}.") from failure


def _read_model(name: str, revision: str | None) -> Any:
    """Load a model from a folder, or with a revision from the hub."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    with devices.memory_errors():
        model = SentenceTransformer(
            name, revision=revision, device="cpu", local_files_only=not revision
        )
    if (tokenizer := _tokenizer(model)) is not None:
        special = {*tokenizer.all_special_tokens, *getattr(tokenizer, "added_tokens_encoder", ())}
        if len(tokenizer) - len(special) < _FEWEST_TOKENS:
            raise _NoVocabularyError
    return model


def _tokenizer(model: Any) -> Any:
    """A transformer's tokenizer. Other kinds of model have none, and cut no text."""
    from transformers import PreTrainedTokenizerBase

    with suppress(AttributeError):
        if isinstance(model.tokenizer, PreTrainedTokenizerBase):
            return model.tokenizer
    return None


def _is_damage(error: Exception) -> bool:
    from safetensors import SafetensorError

    damage = SafetensorError, UnpicklingError, EOFError
    return isinstance(error, damage) or "PytorchStreamReader" in str(error)


def _needs_own_code(error: Exception) -> bool:
    return "trust_remote_code" in str(error)


def _too_long(model: Any, texts: list[str], prefix: str) -> list[str]:
    """The texts whose end the model does not read."""
    if isinstance(model, NumpyBert):
        return [text for text in texts if model.cuts(prefix + text)]
    if (tokenizer := _tokenizer(model)) is None or not (limit := model.max_seq_length):
        return []
    prompt = prefix or model.prompts.get(model.default_prompt_name) or ""
    # A character seldom makes more than four tokens, so names need not be tokenized twice.
    return [
        text
        for text in texts
        if 4 * len(prompt + text) > limit
        and len(tokenizer(prompt + text, verbose=False)["input_ids"]) > limit
    ]


def _run(model: Any, texts: list[str], prefix: str) -> Floats:
    if isinstance(model, NumpyBert):
        return model.encode([prefix + text for text in texts])

    import torch

    # Long definitions in batches as large as those of names would take gigabytes.
    size = int(
        np.clip(_CHARACTERS_A_BATCH // np.percentile(list(map(len, texts)), 90).clip(1), 32, 256)
    )
    fast = model.device.type == "cpu" and cpu_has_bfloat16()
    with devices.memory_errors(), torch.autocast("cpu", torch.bfloat16, enabled=fast):
        vectors = model.encode(
            texts, prompt=prefix or None, batch_size=size, show_progress_bar=False
        )
    return np.asarray(vectors, np.float32)
