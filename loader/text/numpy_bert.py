"""A small BERT sentence encoder in plain NumPy, which starts without importing torch.

It reads the files that sentence-transformers has fetched, and gives the same vectors.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, spans, unit

_EXPECTED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
_WORDS = "embeddings.word_embeddings.weight"
_TOKENS_AT_ONCE = 256
# Abramowitz and Stegun's formula 7.1.26 for erf, which is as exact as float32. Importing SciPy's
# would take longer than all else here.
_ERF_SCALE = 0.3275911
_ERF_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


class NumpyBert:
    """A BERT whose tokens' mean is the text's vector. Any other kind of model raises ValueError."""

    def __init__(self, folder: Path) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        def read(name: str) -> Any:
            return json.loads((folder / name).read_bytes())

        self._config = read("config.json")
        steps = [step["type"].rpartition(".")[2] for step in read("modules.json")]
        pooling = read("1_Pooling/config.json")
        modes = [name for name, value in pooling.items() if "pooling_mode" in name and value]
        texts = read("sentence_bert_config.json")
        if (
            any(self._config.get(name, value) != value for name, value in _EXPECTED.items())
            or steps not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
            or modes != ["pooling_mode_mean_tokens"]
            or texts.get("do_lower_case")
            or read("config_sentence_transformers.json").get("default_prompt_name")
        ):
            raise ValueError(f"{folder} holds no plain BERT with mean pooling.")
        self._normalises = "Normalize" in steps
        self.max_seq_length: int = texts["max_seq_length"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        if self._tokenizer.get_vocab_size(with_added_tokens=False) < self._config["vocab_size"] / 2:
            raise ValueError(f"The tokenizer in {folder} lacks its vocabulary.")
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self.max_seq_length)
        self._file = safe_open(folder / "model.safetensors", "np")
        # The words' table is most of the file, and a text needs only a few of its rows.
        self._words = self._file.get_slice(_WORDS)
        names = set(self._file.keys()) - {_WORDS}
        self._weights = {name: self._file.get_tensor(name) for name in names}

    def cuts(self, text: str) -> bool:
        """Whether the text has an end that the model does not read."""
        return bool(self._tokenizer.encode(text).overflowing)

    def encode(self, texts: Sequence[str]) -> Floats:
        """One float32 row a text."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        lengths = np.array([len(each) for each in tokens])
        vectors = np.empty((len(texts), self._config["hidden_size"]), np.float32)
        # Texts of one length go together, so none needs padding or a mask.
        for length in set(lengths.tolist()):
            rows = np.flatnonzero(lengths == length)
            for span in spans(len(rows), max(1, _TOKENS_AT_ONCE // length)):
                batch = np.array([tokens[row] for row in rows[span]])
                vectors[rows[span]] = self._states(batch).mean(axis=1)
        return unit(vectors) if self._normalises else vectors

    def _states(self, tokens: Ints) -> Floats:
        """The last layer's vector for each token of each text."""
        count, length = tokens.shape
        words = np.concatenate([self._words[n : n + 1] for n in tokens.ravel().tolist()])
        places = np.tile(
            self._weights["embeddings.position_embeddings.weight"][:length], (count, 1)
        )
        segment = self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._layer_norm(words + segment + places, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attention(states, count, f"{layer}.attention.self")
            states = self._added(states, attended, f"{layer}.attention.output")
            inner = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._added(states, inner, f"{layer}.output")
        return states.reshape(count, length, -1)

    def _attention(self, states: Floats, count: int, name: str) -> Floats:
        shape = count, len(states) // count, self._config["num_attention_heads"], -1
        query, key, value = (
            self._linear(states, f"{name}.{part}").reshape(shape).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[3] ** 0.5
        shares = np.exp(scores - scores.max(axis=3, keepdims=True))
        mixed: Floats = (shares / shares.sum(axis=3, keepdims=True)) @ value
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _added(self, states: Floats, change: Floats, name: str) -> Floats:
        return self._layer_norm(states + self._linear(change, f"{name}.dense"), name)

    def _linear(self, values: Floats, name: str) -> Floats:
        result: Floats = values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _layer_norm(self, values: Floats, name: str) -> Floats:
        centred = values - values.mean(axis=1, keepdims=True)
        spread = np.sqrt((centred**2).mean(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        result: Floats = centred / spread * weight + bias
        return result


def _gelu(values: Floats) -> Floats:
    size = np.abs(values)
    step = 1 / (1 + _ERF_SCALE / 2**0.5 * size)
    series = np.zeros_like(values)
    for term in _ERF_TERMS:
        series += term
        series *= step
    result: Floats = np.maximum(values, 0) - size * series * np.exp(size * size / -2) / 2
    return result
