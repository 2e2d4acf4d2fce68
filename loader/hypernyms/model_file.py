"""Models as safetensors files: plain arrays and JSON, so loading one runs no code."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from arborvec import settings
from arborvec.errors import InputError, StateError
from arborvec.loader.arrays import Flags, unit
from arborvec.loader.hypernyms.evidence import Expert
from arborvec.loader.hypernyms.judge import Judge
from arborvec.loader.hypernyms.locations import model_path
from arborvec.loader.hypernyms.memory import Memory
from arborvec.loader.hypernyms.ranker import Ranker
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.towers import Towers
from arborvec.output import replacing

MAX_TERMS = 250_000
_PAIR_COLUMNS = ("hyponyms", "hypernyms", "hops", "weights")


@dataclass(frozen=True)
class Model:
    name: str
    ranker: Ranker
    encoder: str | None

    @property
    def memory(self) -> Memory:
        return self.ranker.experts[0].memory

    def knows(self, names: Sequence[str]) -> Flags:
        """Whether each name was a hyponym in training, its background's included."""
        known: Flags = np.any([each.memory.knows(names) for each in self.ranker.experts], axis=0)
        return known

    def check_space(self, terms: Terms, encoder: str | None) -> None:
        """Refuse vectors from another space than the one that the model was trained in."""
        check_term_count(len(terms))
        own, width = self.memory.terms, terms.vectors.shape[1]
        rows = own.rows(terms.names)
        shared = np.flatnonzero(rows >= 0)[:1000]
        if own.vectors.shape[1] != width:
            cause = f"its vectors are {own.vectors.shape[1]} wide, and these are {width}"
        elif self.encoder and self.encoder == encoder:
            return
        elif not len(shared):
            cause = "it shares no term with these vectors, so nothing shows that they agree"
        elif (
            np.mean((unit(own.vectors[rows[shared]]) * unit(terms.vectors[shared])).sum(1) > 0.99)
            < 0.25
        ):
            cause = "the same terms have other vectors here"
        else:
            return
        raise InputError(
            f"The model {self.name!r} belongs to another vector space: {cause}. "
            "Train a model on these vectors."
        )


def check_term_count(count: int) -> None:
    if count > MAX_TERMS:
        raise InputError(
            f"Hypernym models score every pair, and take at most {MAX_TERMS:,} entities. "
            f"This has {count:,}: use --limit."
        )


def save_model(model: Model, path: Path) -> None:
    def weights(prefix: str, module: torch.nn.Module) -> dict[str, Any]:
        return {f"{prefix}.{name}": value.numpy() for name, value in module.state_dict().items()}

    arrays = weights("judge", model.ranker.judge)
    for number, expert in enumerate(model.ranker.experts):
        terms = expert.memory.terms
        arrays[f"{number}.names"] = np.frombuffer(json.dumps(terms.names).encode(), np.uint8)
        arrays[f"{number}.vectors"] = unit(terms.vectors)
        arrays[f"{number}.slots"] = expert.slots
        arrays |= {f"{number}.{name}": getattr(expert.memory, name) for name in _PAIR_COLUMNS}
        for place, network in enumerate(expert.networks):
            arrays |= weights(f"{number}.network{place}", network)
    header = {
        "format": settings.FORMAT,
        "encoder": model.encoder,
        "uses_power": model.ranker.uses_power,
        "networks": [len(expert.networks) for expert in model.ranker.experts],
    }
    with replacing(path) as scratch:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            save_file(arrays, scratch, {"arborvec": json.dumps(header)})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def load_model(name_or_path: settings.PathLike) -> Model:
    path = model_path(name_or_path)
    if not path.is_file():
        raise StateError(
            f"There is no model {str(name_or_path)!r}. Make one with `arborvec train`."
        )
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["arborvec"])
            settings.check_format(f"The model {path.stem!r}", header["format"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return Model(path.stem, _ranker(header, arrays), header["encoder"])
    except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} is not an arborvec model, or is damaged. Train it again."
        ) from error


def _ranker(header: dict[str, Any], arrays: dict[str, Any]) -> Ranker:
    def fill(module: torch.nn.Module, prefix: str) -> None:
        found = {name: torch.from_numpy(arrays[f"{prefix}.{name}"]) for name in module.state_dict()}
        module.load_state_dict(found)
        module.eval()

    experts = []
    for number, count in enumerate(header["networks"]):
        terms = Terms(json.loads(arrays[f"{number}.names"].tobytes()), arrays[f"{number}.vectors"])
        slots = arrays[f"{number}.slots"]
        networks = [Towers(terms.vectors.shape[1], int(slots.max())) for _ in range(count)]
        for place, network in enumerate(networks):
            fill(network, f"{number}.network{place}")
        memory = Memory(terms, *(arrays[f"{number}.{name}"] for name in _PAIR_COLUMNS))
        experts.append(Expert(memory, slots, networks))
    judge = Judge(len(arrays["judge.mean"]))
    fill(judge, "judge")
    return Ranker(experts, judge, header["uses_power"])
