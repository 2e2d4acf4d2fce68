"""Names made of examples, for categories that no other name is true of."""

from collections.abc import Sequence
from textwrap import shorten

ELLIPSIS = "…"
_LONGEST_EXAMPLE = 24


def is_doubtful(name: str) -> bool:
    """Whether a category's name is one made of examples, which a person should replace."""
    return name.endswith(f" {ELLIPSIS}")


def name_by_examples(typical: Sequence[str]) -> str:
    """Two or three short texts, or the start of a long one. The most typical come first."""
    texts = [" ".join(text.split()) for text in typical]
    short = [text for text in texts[:10] if 0 < len(text) <= _LONGEST_EXAMPLE]
    if len(short) > 1:
        shown = short[:3] if sum(map(len, short[:3])) <= 1.5 * _LONGEST_EXAMPLE else short[:2]
        return ", ".join([*shown, ELLIPSIS])
    brief = min(texts[:5], key=len).rstrip(".?! ")
    start = shorten(brief, 2 * _LONGEST_EXAMPLE, placeholder="") or brief[:_LONGEST_EXAMPLE]
    return f"{start} {ELLIPSIS}"
