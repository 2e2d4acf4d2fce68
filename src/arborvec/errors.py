"""Errors that a user can mend. Each message is one line: the cause, then the mend."""


class ArborvecError(Exception):
    """The base of every error that arborvec raises on purpose."""


class InputError(ArborvecError):
    """A file, a name or an option cannot be used as given."""


class DatabaseError(ArborvecError):
    """Neo4j cannot be started or reached, or it refused a statement."""


class StateError(ArborvecError):
    """What is stored is missing, unfinished, of a newer format, or would be lost."""
