"""The processor's instructions that the 8-bit kernel has code for."""

from importlib.util import find_spec

from arborvec.loader.core.cpu_features import allowed

# As in _kernel.c. A checkout may hold a kernel that was compiled from an earlier source.
_LAYOUT = 3


def byte_instructions() -> str | None:
    """What the 8-bit kernel runs on: "vnni", "avx2", or None where it is not built or cannot."""
    if not allowed("avx2") or not find_spec("arborvec.loader.search._kernel"):
        return None
    from arborvec.loader.search import _kernel

    present = _kernel.features()
    if not present["avx2"] or present.get("layout") != _LAYOUT:
        return None
    return "vnni" if present["vnni"] and allowed("vnni") else "avx2"
