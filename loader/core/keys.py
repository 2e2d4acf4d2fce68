"""The marks in keys and paths."""

from dataclasses import dataclass

PATH_MARK = " > "
OTHER = "Other"
# The key of a category that arborvec made is this and its first name.
KEY_PREFIX = "category:"
OTHER_KEY = KEY_PREFIX + OTHER.lower()


@dataclass(frozen=True)
class Key:
    """An entity by its key alone. Plain text means first the entity that has that name.

    arborvec.move(arborvec.Key("1042"), "Cookware", "shop")
    """

    text: str


# A name, key, path or alias as a person types it; or a `Key`.
Reference = str | Key
