"""The processor's features that arborvec has faster code for."""

import os
from importlib.util import find_spec

from arborvec.errors import InputError

FEATURES = ("avx2", "vnni", "bfloat16")
SWITCH = "ARBORVEC_DISABLE_CPU_FEATURES"


def allowed(feature: str) -> bool:
    """Whether the user has left the feature on."""
    disabled = set(os.environ.get(SWITCH, "").lower().replace(",", " ").split())
    if unknown := disabled.difference(FEATURES):
        raise InputError(f"{SWITCH} names {min(unknown)!r}. Choose from: {', '.join(FEATURES)}.")
    return feature not in disabled


def byte_instructions() -> str | None:
    """What the 8-bit kernel runs on: "vnni", "avx2", or None where it is not built or cannot."""
    if not allowed("avx2") or not find_spec("arborvec.loader.search._kernel"):
        return None
    from arborvec.loader.search import _kernel

    present = _kernel.features()
    if not present["avx2"]:
        return None
    return "vnni" if present["vnni"] and allowed("vnni") else "avx2"
