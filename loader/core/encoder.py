"""What turns texts into vectors, as far as the rest needs to know."""

from collections.abc import Sequence
from typing import Protocol

from arborvec.loader.core.arrays import Floats


class Encoder(Protocol):
    @property
    def name(self) -> str:
        """A name on the Hugging Face hub, or a folder's absolute path."""

    @property
    def identity(self) -> str:
        """A text that is equal for two encoders that give the same vectors."""

    def saved(self) -> str:
        """What to note beside the name, to have the same encoder again."""

    def load(self) -> object:
        """Get ready now, so that the first text does not wait."""

    def encode(self, texts: Sequence[str]) -> Floats:
        """One float32 row a text."""
