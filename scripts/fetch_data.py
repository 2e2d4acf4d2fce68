"""Fetch the public data that tests and benchmarks read: `python scripts/fetch_data.py FOLDER`.

Then set ARBORVEC_DATA to that folder. A file that is there already is left alone. The data is
other people's work, under their own terms: CONTRIBUTING.md credits it, and lists the sets that
have no address to fetch them from.
"""

import hashlib
import io
import sys
import tarfile
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from urllib.request import urlopen

from arborvec.output import replacing


class Download(NamedTuple):
    url: str
    # How the SHA-256 of the copy that the project's figures come from begins.
    checksum: str | None = None
    # The file's path inside a tar archive.
    member: str | None = None


def github(repository: str, commit: str, path: str, checksum: str | None = None) -> Download:
    url = f"https://raw.githubusercontent.com/{repository}/{commit}/{quote(path)}"
    return Download(url, checksum)


_SHOPIFY = ("Dong1207/product-taxonomy-main", "1f8953b681012124dd5aef640be8120a2b58123c")
_TEXEVAL = "http://alt.qcri.org/semeval2016/task13/data/uploads/texeval-2_testdata_1.2.tar.gz"

FILES = {
    **{
        f"nltk_data/corpora/{name}.zip": github(
            "nltk/nltk_data", "gh-pages", f"packages/corpora/{name}.zip"
        )
        for name in ("wordnet", "omw-1.4")
    },
    **{
        f"vector-files/{name}": github(
            "piskvorky/gensim", "4.3.3", f"gensim/test/test_data/{name}", checksum
        )
        for name, checksum in (
            ("crime-and-punishment.bin", "9b29d67dea5a12b5"),
            ("euclidean_vectors.bin", "28f58ce1d429dd32"),
            ("lee_fasttext.vec", "da8b2a353154d19a"),
            ("test_glove.txt", "642a1e03aae552ab"),
        )
    },
    "vector-files/karate.embeddings": github(
        "phanein/deepwalk",
        "be1114f993f1a403eef75b263c136dcba3ac117d",
        "karate.embeddings",
        "2c7a639a0e7fb54a",
    ),
    "wikispeedia/links.tsv": Download(
        "https://snap.stanford.edu/data/wikispeedia/wikispeedia_paths-and-graph.tar.gz",
        "fc2352342a87b993",
        "wikispeedia_paths-and-graph/links.tsv",
    ),
    **{
        f"texeval2/{name}.taxo": Download(
            _TEXEVAL, checksum, f"TExEval-2_testdata_1.2/gs_taxo/EN/{name}_en.taxo"
        )
        for name, checksum in (
            ("environment_eurovoc", "260cdffbcdccd5fd"),
            ("science", "8b7b053e602f3a55"),
            ("science_eurovoc", "a2e7d7a982f86965"),
        )
    },
    "taxonomies/shopify-en/raw/categories.txt": github(
        *_SHOPIFY, "dist/en/categories.txt", "470dbab4304bb348"
    ),
    "taxonomies/shopify-de/raw/categories.txt": github(
        *_SHOPIFY, "dist/de/categories.txt", "51c48d679ac8906e"
    ),
    "taxonomies/iab-content/raw/Content Taxonomy 3.1.tsv": github(
        "InteractiveAdvertisingBureau/Taxonomies",
        "b7acdcaa30d4c389d0fe022e93865ca59a4299e6",
        "Content Taxonomies/Content Taxonomy 3.1.tsv",
        "7212cdc496ba347a",
    ),
    "taxonomies/uat/raw/UAT.rdf": github(
        "astrothesaurus/UAT",
        "8886cf4f9b51f2d907fcc4836d00cbc7d6ac8b92",
        "UAT.rdf",
        "57e3f8b80b5519a7",
    ),
    "taxonomies/naics-2022/raw/2022_NAICS_Descriptions.xlsx": github(
        "nels2248/veris",
        "91f95016a8053c470de391c3d77130e6f18631af",
        "2022_NAICS_Descriptions.xlsx",
        "9a75b1e8dc290be4",
    ),
    "taxonomies/soc-2018/raw/soc_2018_definitions.xlsx": github(
        "zapplecat/vinlander",
        "11761830842305cdedbba7dfd50ae1afb55fa2d8",
        "data/soc_2018_definitions.xlsx",
        "7964149d42616b83",
    ),
}


@cache
def _body(url: str) -> bytes:
    with urlopen(url, timeout=60) as response:
        return response.read()


def content_of(download: Download) -> bytes:
    content = _body(download.url)
    if download.member:
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            content = archive.extractfile(download.member).read()
    if not hashlib.sha256(content).hexdigest().startswith(download.checksum or ""):
        raise ValueError("it is not the version that the tests expect")
    return content


def fetch(folder: Path, files: dict[str, Download]) -> list[str]:
    """Gives the files that could not be fetched. One failure does not stop the others."""
    failed = []
    for name, download in files.items():
        if (path := folder / name).exists():
            continue
        try:
            content = content_of(download)
        except (OSError, KeyError, ValueError, EOFError, tarfile.TarError) as error:
            print(f"Could not fetch {name} from {download.url}: {error}", file=sys.stderr)
            failed.append(name)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(content)
        print(name)
    return failed


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    missing = fetch(Path(sys.argv[1]), FILES)
    print(f"Set ARBORVEC_DATA={Path(sys.argv[1]).resolve()}. Tests of what it lacks will skip.")
    sys.exit(bool(missing))
