"""Asking a masked language model to fill a blank. Only what is not cached loads it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from logging import ERROR
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core import devices
from arborvec.loader.core.arrays import Floats, spans
from arborvec.loader.core.cpu_features import cpu_has_bfloat16
from arborvec.loader.text.encoder import SentenceEncoder
from arborvec.loader.text.vector_cache import TextCache
from arborvec.output import log

# A sentence, as the text before its blank and the text after it.
Blank = tuple[str, str]

_TEXTS_AT_ONCE = 4096
# The logits of a batch take a megabyte a sentence in a multilingual model.
_TOKENS_A_BATCH = 1024
_MOST_TOKENS_A_SIDE = 48
_FEWEST_TOKENS = 3


class _Loaded(NamedTuple):
    tokenizer: Any
    network: Any


@dataclass(frozen=True)
class MaskedModel:
    """A model such as BERT, whose answers come as vectors.

    The dot product of a row of `blanks` with a row of `fillers` is the log probability of that
    word in that blank. So one pass over a sentence serves every vocabulary.
    """

    # A name on the Hugging Face hub, or a folder's absolute path.
    name: str
    # The commit that a stored tree was made with. None takes the one at hand.
    pinned: str | None = None

    @cached_property
    def revision(self) -> str:
        """A commit on the hub, or a hash of a folder's files."""
        if not Path(self.name).is_absolute():
            return self.pinned or _hub_commit(self.name)
        if not Path(self.name, "config.json").is_file():
            raise _unloadable(self.name, "that is no folder with a config.json")
        return SentenceEncoder(self.name).revision

    def blanks(self, sentences: Sequence[Blank]) -> Floats:
        """For each sentence: the last hidden state at its blank, 1, and the log normaliser."""
        by_text = {repr(sentence): sentence for sentence in sentences}
        return self._cached(
            "blanks",
            [repr(sentence) for sentence in sentences],
            lambda loaded, texts: _blanks(loaded, [by_text[text] for text in texts]),
        )

    def fillers(self, words: Sequence[str], *, spaced: bool) -> Floats:
        """For each word: its tokens' mean output weights and bias, -1, and how many they are.

        The last column is no part of the dot product. It is 0 for a word that the model cannot
        spell. `spaced` says that a space comes before a word.
        """
        kind = "spaced fillers" if spaced else "fillers"
        return self._cached(kind, words, lambda loaded, texts: _fillers(loaded, texts, spaced))

    def _cached(
        self, kind: str, texts: Sequence[str], compute: Callable[[_Loaded, list[str]], Floats]
    ) -> Floats:
        stored, parts = TextCache(f"{self.revision} {kind}"), []
        for span in spans(len(texts), _TEXTS_AT_ONCE):
            found = dict(zip(texts[span], stored.read(texts[span]), strict=True))
            if new := [text for text, vector in found.items() if vector is None]:
                with devices.memory_errors():
                    fresh = compute(_load(self.name, self.revision, devices.chosen()), new)
                stored.write(new, fresh)
                found.update(zip(new, fresh, strict=True))
            parts.append(np.array([found[text] for text in texts[span]]))
        return np.concatenate(parts)


def _hub_commit(name: str) -> str:
    """The commit that this machine has fetched. Only a model that it lacks needs the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        path = try_to_load_from_cache(name, "config.json")
        found = path if isinstance(path, str) else hf_hub_download(name, "config.json")
    except Exception as error:  # The hub's client has no base for its errors.
        raise _unloadable(name, error) from error
    return Path(found).parent.name


def _unloadable(name: str, cause: object) -> InputError:
    line = str(cause).strip().partition("\n")[0].rstrip(".")
    return InputError(
        f"Cannot load the masked language model {name!r}: {line}. Check its name, its files "
        "and the network."
    )


@cache
def _load(name: str, revision: str, device: str) -> _Loaded:
    """The model from disk. The hub is asked only for one that is not whole there."""
    from huggingface_hub import try_to_load_from_cache

    log.info("Filling blanks with %s. Its answers are cached.", name)
    sources: list[tuple[str, str | None]] = [(name, None)]
    if not Path(name).is_absolute():
        config = try_to_load_from_cache(name, "config.json", revision=revision)
        sources = [(str(Path(config).parent), None)] if isinstance(config, str) else []
        sources.append((name, revision))
    for source in sources:
        try:
            tokenizer, network = _read(*source)
        except MemoryError:
            raise
        except Exception as error:  # The libraries have no base for their errors.
            failure = error
        else:
            return _Loaded(tokenizer, network.to(device).eval())
    raise _unloadable(name, failure) from failure


def _read(name: str, revision: str | None) -> _Loaded:
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer
    from transformers.utils import logging

    options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    verbosity = logging.get_verbosity()
    # It would list the weights for other tasks that BERT's file also holds.
    logging.set_verbosity(ERROR)
    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(name, **options)
        network, report = AutoModelForMaskedLM.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, **options
        )
    finally:
        logging.set_verbosity(verbosity)
    # transformers makes up missing weights and vocabularies, and raises nothing.
    if report["missing_keys"] or tokenizer.mask_token_id is None:
        raise ValueError("it was not trained to fill blanks, as a sentence encoder is not")
    if len(tokenizer) - len(tokenizer.all_special_tokens) < _FEWEST_TOKENS:
        raise ValueError("its tokenizer has no vocabulary")
    return _Loaded(tokenizer, network)


def _token_ids(tokenizer: Any, texts: list[str]) -> list[list[int]]:
    """A term that spells "[MASK]" stays text."""
    options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    found: list[list[int]] = tokenizer(texts, **options)["input_ids"]
    mask = tokenizer.mask_token_id
    return [[token for token in tokens if token != mask] for tokens in found]


def _blanks(loaded: _Loaded, sentences: list[Blank]) -> Floats:
    tokenizer, mask = loaded.tokenizer, loaded.tokenizer.mask_token_id
    frame = tokenizer(tokenizer.mask_token)["input_ids"]
    opening, closing = frame[: frame.index(mask)], frame[frame.index(mask) + 1 :]
    befores = _token_ids(tokenizer, [before.rstrip() for before, _ in sentences])
    afters = _token_ids(tokenizer, [after for _, after in sentences])
    # Sentences of one length need no padding.
    by_length = defaultdict(list)
    for place, (before, after) in enumerate(zip(befores, afters, strict=True)):
        middle = [*before[-_MOST_TOKENS_A_SIDE:], mask, *after[:_MOST_TOKENS_A_SIDE]]
        by_length[len(middle)].append((place, [*opening, *middle, *closing]))
    places, parts = [], []
    for length, group in by_length.items():
        places += [place for place, _ in group]
        for span in spans(len(group), _TOKENS_A_BATCH // (length + 2)):
            parts.append(_forward(loaded, [tokens for _, tokens in group[span]]))
    found: Floats = np.concatenate(parts)[np.argsort(places)]
    return found


def _forward(loaded: _Loaded, sentences: list[list[int]]) -> Floats:
    import torch

    network, states = loaded.network, []
    tokens = torch.tensor(sentences, device=network.device)

    def only_blanks(_: Any, inputs: tuple[Any, ...]) -> Any:
        # The output layer is the largest, and the other places have no use for it.
        states.append(inputs[0][tokens == loaded.tokenizer.mask_token_id])
        return states[0]

    fast = network.device.type == "cpu" and cpu_has_bfloat16()
    with (
        network.get_output_embeddings().register_forward_pre_hook(only_blanks),
        torch.inference_mode(),
        torch.autocast("cpu", torch.bfloat16, enabled=fast),
    ):
        normalisers = network(input_ids=tokens).logits.float().logsumexp(-1, keepdim=True)
    if not states:
        raise _unloadable(network.name_or_path, "its output layer is not like BERT's")
    columns = [states[0].float(), torch.ones_like(normalisers), normalisers]
    return torch.cat(columns, dim=1).cpu().numpy()


def _fillers(loaded: _Loaded, words: list[str], spaced: bool) -> Floats:
    tokenizer, layer = loaded.tokenizer, loaded.network.get_output_embeddings()
    weights = layer.weight.detach().cpu().numpy()
    biases = np.zeros(len(weights)) if layer.bias is None else layer.bias.detach().cpu().numpy()
    found = np.zeros((len(words), weights.shape[1] + 3), np.float32)
    for row, tokens in enumerate(_token_ids(tokenizer, [" " * spaced + word for word in words])):
        # SentencePiece marks the start of a text as that of a word, also where none are spaced.
        if not spaced and (whole := tokenizer.convert_tokens_to_ids(words[row])) is not None:
            tokens = tokens if whole in tokenizer.all_special_ids else [whole]
        if len(tokens) > 1 and not tokenizer.decode(tokens[:1]).strip():
            tokens = tokens[1:]
        if tokens and tokenizer.unk_token_id not in tokens:
            found[row, :-3] = weights[tokens].mean(axis=0)
            found[row, -3:] = biases[tokens].mean(), -1, len(tokens)
    return found
