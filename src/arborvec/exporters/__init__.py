"""A tree as a file that other tools read."""

from pathlib import Path

from arborvec.errors import InputError
from arborvec.settings import PathLike

# Each format's suffix, which stands for the first format that has it.
FORMATS = {
    "csv": ".csv",
    "xlsx": ".xlsx",
    "parquet": ".parquet",
    "json": ".json",
    "nested": ".json",
    "graphml": ".graphml",
    "dot": ".dot",
    "skos": ".ttl",
    "synonyms": ".txt",
    "paths": ".txt",
    "svg": ".svg",
    "png": ".png",
    "html": ".html",
}


def format_for(path: PathLike, chosen: str | None) -> str:
    """The chosen format, or the one that the suffix names. Fails before any long work does."""
    if not Path(path).parent.is_dir() or Path(path).is_dir():
        raise InputError(f"Cannot write {path}: it is a folder, or its folder does not exist.")
    by_suffix = {suffix: name for name, suffix in reversed(FORMATS.items())}
    found = chosen or by_suffix.get(Path(path).suffix.lower())
    if found not in FORMATS:
        raise InputError(f"No format fits {path}. Choose one with --format: {', '.join(FORMATS)}.")
    return str(found)
