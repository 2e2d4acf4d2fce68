"""Checking what a request sends."""

from collections.abc import Callable
from typing import Any

from arborvec.errors import InputError


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_expected(value: Any) -> bool:
    return isinstance(value, dict) and all(
        isinstance(seen, list) and len(seen) == 2 for seen in value.values()
    )


def _is_text_by_text(value: Any) -> bool:
    return isinstance(value, dict) and all(map(_is_text, value.values()))


_CHECKS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(
        ("key", "under", "other", "name", "definition", "text", "stamp", "kind"), _is_text
    ),
    **dict.fromkeys(
        ("keys", "alias", "drop_alias", "also_under", "not_under", "unreject"), _is_texts
    ),
    **dict.fromkeys(("label", "parents"), _is_text_by_text),
    **dict.fromkeys(("keep_alias", "unpin"), lambda value: isinstance(value, bool)),
    "expect": _is_expected,
    **dict.fromkeys(
        ("first", "count", "number"), lambda value: isinstance(value, int) and value >= 0
    ),
}


class Fields(dict[str, Any]):
    """A request's fields, each checked as it is used."""

    def __getitem__(self, name: str) -> Any:
        if not _CHECKS[name](value := self.get(name)):
            raise InputError(f"The request has no usable {name!r}. Reload the page.")
        return value
