"""Which of the processor's features the encoder, the search and the models may use."""

import os

from arborvec.errors import InputError

FEATURES = ("avx2", "vnni", "bfloat16")
SWITCH = "ARBORVEC_DISABLE_CPU_FEATURES"


def allowed(feature: str) -> bool:
    """Whether the user has left the feature on."""
    disabled = set(os.environ.get(SWITCH, "").lower().replace(",", " ").split())
    if unknown := disabled.difference(FEATURES):
        raise InputError(f"{SWITCH} names {min(unknown)!r}. Choose from: {', '.join(FEATURES)}.")
    return feature not in disabled


def cpu_has_bfloat16() -> bool:
    """Whether the processor multiplies bfloat16 natively, and the user has left that on."""
    import torch

    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    present = bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return present and allowed("bfloat16")
