"""Finding or downloading NLTK's corpora, and saying why when NLTK will not."""

import errno
import io
import os
import re
import warnings
from typing import Any

from arborvec import settings
from arborvec.errors import InputError
from arborvec.output import log

_DISK_ERRORS = (errno.EACCES, errno.ENOSPC, errno.ENOTDIR, errno.EROFS)
# NLTK reports a copy that it refuses as not found, with the reason amid its usual advice.
_REASON = re.compile(r"Attempted to load [^\n]*\n(.*)Searched in:", re.DOTALL)


def corpus(*names: str) -> Any:
    """NLTK's pointer to the first of `names` that it has. With none, the first is downloaded."""
    import nltk

    folder = str(settings.cache() / "nltk_data")
    if folder not in nltk.data.path:
        nltk.data.path.append(folder)
    found, refusal = _find(names)
    if found is not None:
        return found
    failure = _download(names[0], folder)
    if not failure:
        found, refusal = _find(names)
    if found is not None:
        return found
    if refusal:
        raise InputError(f"NLTK will not read its {names[0]} corpus. {refusal}.")
    raise InputError(
        f"Could not download NLTK's {names[0]} corpus: {failure or 'it did not arrive. Try again'}"
        f", or set NLTK_DATA to a folder that has corpora/{names[0]}.zip."
    )


def unreadable(error: Exception) -> InputError:
    """For an error of NLTK's while it reads a corpus that it found."""
    mend = (
        "Copy the corpus to a folder that only you can write, as plain files"
        if _is_refusal(error)
        else "Your copy may be damaged: put a new one in a folder"
    )
    return InputError(
        f"NLTK cannot read WordNet: {_one_line(error)}. {mend}, and set NLTK_DATA to that folder."
    )


def _find(names: tuple[str, ...]) -> tuple[Any, str]:
    """The corpus, or else None and NLTK's reason for passing over a copy, if it did."""
    import nltk

    refusal = ""
    for name in names:
        for resource in (f"corpora/{name}", f"corpora/{name}.zip/{name}/"):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return nltk.data.find(resource), ""
            except LookupError as error:
                reason = _REASON.search(str(error))
                refusal = refusal or (_one_line(reason[1]) if reason else "")
    return None, refusal


def _download(name: str, folder: str) -> str | None:
    """Download a corpus. Gives None if that worked, or else the cause and the mend."""
    import nltk

    log.info("Downloading NLTK's %s corpus.", name)
    try:
        # NLTK would print the error as well as raise it.
        nltk.download(name, folder, quiet=True, raise_on_error=True, print_error_to=io.StringIO())
    except (ValueError, OSError) as error:
        cause = _one_line(error)
        if "NLTK_ALLOW_PROXIED_URLOPEN" in cause:
            return (
                "NLTK refuses to download through a proxy. If you trust yours, set "
                "NLTK_ALLOW_PROXIED_URLOPEN=1"
            )
        if _is_refusal(error):
            return f"NLTK refused ({cause}). Mend that"
        if any(os.strerror(code) in cause for code in _DISK_ERRORS):
            return f"{cause}. Set ARBORVEC_CACHE to a folder that you can write and that has room"
        return f"{cause}. Check the network"
    return None


def _is_refusal(error: Exception) -> bool:
    """Whether NLTK's own safety checks stopped it. Its downloader keeps only their words."""
    return "Security Violation" in str(error)


def _one_line(message: object) -> str:
    return " ".join(str(message).split()).rstrip(".")
