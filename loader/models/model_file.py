"""Models as safetensors files: plain arrays and JSON, so loading one runs no code."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from arborvec import settings
from arborvec.errors import InputError, StateError
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.locations import model_path
from arborvec.loader.models.lstm import format1
from arborvec.loader.models.model import ForeignVectorsError, Model
from arborvec.loader.text.encoder import SentenceEncoder
from arborvec.output import replacing

FORMAT = 2

# Each is imported when a file names it, so that only the kinds which need torch load it.
KINDS = {
    "lstm": "arborvec.loader.models.lstm.model:LstmModel",
    "taxonomy": "arborvec.loader.models.taxonomy.model:TaxonomyModel",
    "general": "arborvec.loader.models.general.model:GeneralModel",
    "cloze": "arborvec.loader.models.cloze:ClozeModel",
}


@dataclass(frozen=True)
class ModelFile:
    name: str
    model: Model
    # A hash of the file, which tells a model from another of the same name.
    identity: str

    def in_own_space(self, terms: Terms) -> Terms:
        """The terms as the model needs them. Vectors of another space are refused."""
        try:
            return self.model.in_own_space(terms)
        except ForeignVectorsError as cause:
            raise InputError(
                f"The model {self.name!r} belongs to another vector space: {cause}. "
                "Train a model on these vectors."
            ) from None

    def check_identity(self, noted: str | None, since: str, mend: str) -> None:
        """Refuse a model that is not the `noted` one. Format 1 noted none."""
        if noted and noted != self.identity:
            raise StateError(f"The model {self.name!r} has changed since {since}. {mend}")


def save_model(model: Model, path: Path) -> None:
    own_settings, arrays = model.saved()
    header = {
        "format": FORMAT,
        "kind": model.kind,
        "features": list(model.features),
        "encoder": model.encoder and model.encoder.name,
        "encoder_saved": model.encoder and model.encoder.saved(),
        "settings": own_settings,
    }
    with replacing(path) as scratch:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            save_file(arrays, scratch, {"arborvec": json.dumps(header)})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def load_model(name_or_path: settings.PathLike) -> ModelFile:
    path = model_path(name_or_path)
    if not path.is_file():
        raise StateError(
            f"There is no model {str(name_or_path)!r}. Make one with `arborvec train`."
        )
    try:
        return ModelFile(path.stem, _read(path), _identity_of(path))
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} is not an arborvec model, or is damaged. Train it again."
        ) from error


def _identity_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _read(path: Path) -> Model:
    with safe_open(path, "numpy") as file:
        header = json.loads((file.metadata() or {})["arborvec"])
        settings.check_format(f"The model {path.stem!r}", header["format"], FORMAT)
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if header["format"] == 1:
        header, arrays = format1.migrated(header, arrays)
    if header["kind"] not in KINDS:
        raise StateError(
            f"The model {path.stem!r} is of the kind {header['kind']!r}, which this arborvec "
            "lacks. Upgrade arborvec."
        )
    kind: type[Model] = resolve_name(KINDS[header["kind"]])
    encoder = header["encoder"] and SentenceEncoder.restore(
        header["encoder"], header["encoder_saved"]
    )
    return kind.restore(header["features"], encoder, header["settings"], arrays)
