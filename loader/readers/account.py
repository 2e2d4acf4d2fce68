"""What a read says of itself: what it took for what, and what it left."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.output import counted, log, some

_collected: ContextVar[list["Account"]] = ContextVar("accounts")


class NoHierarchy(InputError):
    """The file is read well enough, but says nothing of parents."""


@dataclass(frozen=True)
class Account:
    source: str
    format: str
    # What the rows are, such as "one path a line".
    shape: str
    # The headings that were taken for each role.
    columns: dict[str, list[str]] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    # Those of the unused that stay with their nodes.
    kept: list[str] = field(default_factory=list)

    def tell(self) -> None:
        if (collected := _collected.get(None)) is not None:
            collected.append(self)
            return
        parts = [f"{role} {some(names, 6)}" for role, names in self.columns.items()]
        left = [name for name in self.unused if name not in self.kept]
        for fate, names in (("unused but kept", self.kept), ("unused", left)):
            parts += [f"{fate} {some(names, 8)}"] if names else []
        taken = ": " + "; ".join(parts) if parts else ""
        log.info("%s is read as %s, %s%s.", self.source, self.format, self.shape, taken)


@contextmanager
def collecting() -> Iterator[list[Account]]:
    """Gather the accounts of the reads within the block, in place of logging them."""
    accounts: list[Account] = []
    token = _collected.set(accounts)
    try:
        yield accounts
    finally:
        _collected.reset(token)


def unfit(choice: ColumnChoice, flag: str, cause: str, mend: str = "Leave it out.") -> None:
    """Refuse a flag that does not fit a file, unless it may be meant for another."""
    if not choice.shared:
        raise InputError(f"{cause}, so {flag} does not fit. {mend}")
    log.info("%s, so %s is not used for it.", cause, flag)


def without_columns(source: str, format: str, shape: str, choice: ColumnChoice) -> None:
    """Tell of a read that has no columns for a flag to choose."""
    for flag in choice.column_flags():
        unfit(choice, flag, f"{source} is read as {shape} and has no columns")
    Account(source, format, shape).tell()


def undefined_parents(source: str, parents: list[str], outcome: str) -> None:
    if distinct := list(dict.fromkeys(parents)):
        log.warning(
            "%s names %s that it does not define: %s. %s",
            *(source, counted(len(distinct), "parent"), some(distinct), outcome),
        )
