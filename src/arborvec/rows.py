"""Results that are tables."""

from typing import Any


class Rows(list[dict[str, Any]]):
    """A plain list of dicts, which also turns into a DataFrame in one call."""

    def to_pandas(self) -> Any:
        """One row a dict and one column a key, as in `arborvec.trees().to_pandas()`."""
        import pandas

        return pandas.DataFrame(list(self))
