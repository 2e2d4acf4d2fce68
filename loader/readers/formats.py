"""Step 1 of a read: a file's format, from --input-format, its signature or its suffix."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from arborvec.errors import InputError
from arborvec.loader.core.options import INPUT_FORMATS, ColumnChoice
from arborvec.loader.readers import word2vec
from arborvec.loader.readers.account import unfit
from arborvec.loader.readers.files import File, encoding_of, head, suffix
from arborvec.loader.readers.frames import parquet_parts
from arborvec.output import protect
from arborvec.settings import PathLike

_SUFFIXES = {
    f".{ending}": name
    for name, endings in {
        "text": "txt text dat data list lst vocab names counts pairs taxo edges edgelist links",
        "csv": "csv psv",
        "tsv": "tsv tab",
        "xlsx": "xlsx xlsm",
        "parquet": "parquet pq",
        "json": "json",
        "jsonl": "jsonl ndjson",
        "yaml": "yaml yml",
        "markdown": "md markdown",
        "opml": "opml",
        "obo": "obo",
        "rdf": "ttl rdf owl skos rdfs n3 nt nq trig trix jsonld",
        "word2vec": "vec emb embeddings w2v",
        "npy": "npy",
        "npz": "npz",
    }.items()
    for ending in endings.split()
}
_BINARY = ("xlsx", "parquet", "npy", "npz", "word2vec-binary", "spacy")
_AS_CSV = "Save it as .xlsx or as CSV"
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": f"is an old or encrypted Excel workbook. {_AS_CSV}",
    rb"(?s)PK\x03\x04.{26}mimetype": f"is an OpenDocument file, which is not read. {_AS_CSV}",
    rb"\xba\x16\x4f\x2f": "is a fastText model. Use its .vec file, or convert it with gensim: "
    "load_facebook_vectors(path).save_word2vec_format('vectors.vec')",
    rb"\x80[\x02-\x05]": "is a pickle, which arborvec never loads. If you trust it, load it in "
    "Python and pass the vectors to arborvec.build, or save them by save_word2vec_format",
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Fetch it by `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>]|head>)": "is an HTML "
    "page, as a failed download leaves one. Fetch the data itself",
    rb"%PDF-": "is a PDF, which is not read. Use the publisher's sheet or CSV",
    rb"SQLite format 3\0": "is an SQLite database. Export its table as CSV",
    rb"\x1f\x8b\x08": "is compressed by gzip. End its name in .gz",
}
# Signatures of text, the first that matches.
_XML = r"\s*+(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>\s*+)*+"
_SIGNATURES = {
    "opml": rf"(?s){_XML}<opml\b",
    "wordpress": rf"(?s){_XML}<rss\b[^>]*wordpress\.org/export",
    "rdf": rf"(?s){_XML}<(\w+:RDF|RDF|TriX|trix)\b"
    r"|\s*+(\[\s*+)?\{[^\"]*\"@(context|id|graph|type)\""
    r"|(\s|#[^\n]*+\n)*+(@prefix|@base|PREFIX\s++\w*:|<\w+:[^>\s]*>\s+<[^>\s]*>\s+[<\"_])",
    "json": r'\s*+(\[\s*+)?\{\s*+"(\\.|[^"\\\n])*+"\s*:',
    "obo": r"format-version: |\[Term\]\s+id:",
    "yaml": r"%YAML|(?:---\s*\n)?(?:.*\n){0,5}? *(- )?children: *(\[\])?\r?\n",
    "markdown": r"(\s*+# .*+\n)*+\s*+##+ .*+\n(\s*+#+ .*+\n)*+\s*+([-*+] |\Z)",
}


def identify(path: PathLike, choice: ColumnChoice) -> File:
    """The file with its format and encoding. One of a format that is not read is refused."""
    protect(path)
    by_suffix = _SUFFIXES.get(suffix(path))
    chosen = choice.input_format
    if Path(path).is_dir():
        file = File(path, _folder_format(Path(path)))
    elif Path(path).exists() and not Path(path).is_file():
        # A pipe can be read only once.
        file = File(path, chosen or by_suffix or "text", choice.encoding)
    else:
        raw = head(path)
        for signature, reason in _REFUSED.items():
            if re.match(signature, raw):
                raise InputError(f"{path} {reason}.")
        binary = _binary_format(path, raw)
        encoding = None if binary else _fitting_encoding(path, choice)
        start = "" if binary else raw.decode(encoding_of(raw, encoding), "replace")
        if chosen and choice.shared and (binary or by_suffix not in (None, "text")):
            chosen = None
        name = chosen or binary or _text_format(path, start, by_suffix)
        if name not in _BINARY and (binary or "\0" in start.partition("\n")[0]):
            raise InputError(
                f"{path} is not UTF-8 text. If it is UTF-16, add --encoding utf-16-le."
            )
        file = File(path, name, encoding, start)
    if choice.sheet and file.format != "xlsx":
        unfit(choice, "--sheet", f"{path} is no workbook")
    return file


def holds_vectors(file: File, *, vectors: bool) -> bool:
    """Whether the file is made for vectors. Terms may end in a few numbers, if none are wanted."""
    if file.format == "text":
        return word2vec.is_text(file.start, 2 if vectors else 8)
    return file.format in ("npy", "npz", "spacy", "word2vec", "word2vec-binary")


def _folder_format(folder: Path) -> str:
    if (folder / "_delta_log").is_dir():
        raise InputError(
            f"{folder} is a Delta Lake table, whose parts still hold deleted rows. Export it as "
            "plain Parquet."
        )
    return "parquet" if parquet_parts(folder) else "spacy"


def _binary_format(path: PathLike, raw: bytes) -> str | None:
    if raw.startswith(b"PK\x03\x04"):
        if b".npy" in raw[:512]:
            return "npz"
        if suffix(path) in (".numbers", ".xlsb", ".docx", ".pptx", ".pt", ".pth"):
            raise _unknown(path)
        return "xlsx"
    if raw.startswith((b"PAR1\x15", b"\x93NUMPY")):
        return "parquet" if raw[0] == ord("P") else "npy"
    if suffix(path) == ".bin" and not word2vec.is_text(raw.decode(errors="replace"), 2):
        return "word2vec-binary"
    is_table = suffix(path) in (".csv", ".tsv")
    return "word2vec-binary" if not is_table and word2vec.is_binary(raw) else None


def _text_format(path: PathLike, start: str, by_suffix: str | None) -> str:
    # YAML and Markdown may begin in any way, and a table's first lines may look like them.
    if by_suffix in ("yaml", "markdown", "jsonl"):
        return by_suffix
    for name, signature in _SIGNATURES.items():
        is_loose = name in ("yaml", "markdown") and by_suffix not in (None, "text")
        if not is_loose and re.match(signature, start[: 2**14]):
            return name
    if by_suffix != "rdf" and re.match(r"\s*<\?xml|\s*<\w[^>]*xmlns", start):
        root = re.search(r"<([\w:]+)", start)
        raise InputError(
            f"{path} is XML with the root <{root[1] if root else ''}>. Of XML, only RDF, OPML and "
            "WordPress's export are read. Convert it to CSV."
        )
    if by_suffix not in (None, "text"):
        return by_suffix
    if re.search(r"(?m)^< ?[a-z]{2}:.+\n(<.+\n)*[a-z]{2}:", start):
        raise InputError(
            f"{path} is Open Food Facts' text format, which is not read. Use its JSON form."
        )
    if by_suffix or not re.fullmatch(r"\.[a-z]+", suffix(path)) or word2vec.is_text(start, 2):
        return "text"
    raise _unknown(path)


def _unknown(path: PathLike) -> InputError:
    return InputError(
        f"{path}: {suffix(path)} is no format that arborvec reads. If the file is one of these, "
        f"name it with --input-format: {', '.join(INPUT_FORMATS)}."
    )


def _fitting_encoding(path: PathLike, choice: ColumnChoice) -> str | None:
    """--encoding, unless it would garble a file that is UTF-8."""
    if choice.encoding and "utf-8" not in codecs.lookup(choice.encoding).name:
        raw = head(path, 2**26)
        with suppress(UnicodeDecodeError):
            text = codecs.getincrementaldecoder("utf-8")().decode(raw)
            if not text.startswith("\ufeff") and "\0" not in text and not text.isascii():
                unfit(choice, f"--encoding {choice.encoding}", f"{path} is UTF-8", "Use utf-8.")
                return None
    return choice.encoding
