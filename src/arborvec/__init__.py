"""arborvec turns flat embeddings into a hierarchy in Neo4j. docs/python.md is the guide."""

from importlib import import_module
from types import FunctionType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arborvec.api.backups import backup as backup
    from arborvec.api.backups import restore as restore
    from arborvec.api.browser import browse as browse
    from arborvec.api.browser import show as show
    from arborvec.api.changes import diff as diff
    from arborvec.api.changes import history as history
    from arborvec.api.changes import redo as redo
    from arborvec.api.changes import undo as undo
    from arborvec.api.changes import update as update
    from arborvec.api.concepts import concept as concept
    from arborvec.api.connection import connect as connect
    from arborvec.api.edits import category as category
    from arborvec.api.edits import clusters as clusters
    from arborvec.api.edits import edit as edit
    from arborvec.api.edits import keep_apart as keep_apart
    from arborvec.api.edits import merge as merge
    from arborvec.api.edits import move as move
    from arborvec.api.edits import reject as reject
    from arborvec.api.edits import remove as remove
    from arborvec.api.edits import rename as rename
    from arborvec.api.exchange import export as export
    from arborvec.api.exchange import import_tree as import_tree
    from arborvec.api.exchange import read as read
    from arborvec.api.exchange import read_csv as read_csv
    from arborvec.api.hypernyms import evaluate_hypernyms as evaluate_hypernyms
    from arborvec.api.hypernyms import predict as predict
    from arborvec.api.hypernyms import train as train
    from arborvec.api.in_memory import build as build
    from arborvec.api.inspection import inspect as inspect
    from arborvec.api.newcomers import accept as accept
    from arborvec.api.newcomers import add as add
    from arborvec.api.newcomers import waiting as waiting
    from arborvec.api.queries import query as query
    from arborvec.api.replication import poster as poster
    from arborvec.api.review_page import review as review
    from arborvec.api.sample import copy_samples as copy_samples
    from arborvec.api.sample import demo as demo
    from arborvec.api.sample import sample_path as sample_path
    from arborvec.api.scores import evaluate_edges as evaluate_edges
    from arborvec.api.scores import evaluate_lca as evaluate_lca
    from arborvec.api.scores import evaluate_paths as evaluate_paths
    from arborvec.api.scores import report as report
    from arborvec.api.search import index as index
    from arborvec.api.search import search as search
    from arborvec.api.storage import drop as drop
    from arborvec.api.storage import import_links as import_links
    from arborvec.api.storage import import_wordnet as import_wordnet
    from arborvec.api.storage import load as load
    from arborvec.api.storage import trees as trees
    from arborvec.api.suggestions import evaluate_placement as evaluate_placement
    from arborvec.api.suggestions import suggest as suggest
    from arborvec.cypher.database import Database as Database
    from arborvec.errors import ArborvecError as ArborvecError
    from arborvec.errors import DatabaseError as DatabaseError
    from arborvec.errors import InputError as InputError
    from arborvec.errors import StateError as StateError
    from arborvec.loader.core.hierarchy import Hierarchy as Hierarchy
    from arborvec.loader.core.keys import Key as Key
    from arborvec.loader.core.recipe import Nodes as Nodes
    from arborvec.rows import Rows as Rows
    from arborvec.server.local import LocalServer as LocalServer

# Each is imported on first use, so that torch and the like load only where they are needed.
_EXPORTS = {
    "api.in_memory": ["build"],
    "api.inspection": ["inspect"],
    "api.connection": ["connect"],
    "api.newcomers": ["accept", "add", "waiting"],
    "api.edits": [
        "category",
        "clusters",
        "edit",
        "keep_apart",
        "merge",
        "move",
        "reject",
        "remove",
        "rename",
    ],
    "api.changes": ["diff", "history", "redo", "undo", "update"],
    "api.concepts": ["concept"],
    "api.suggestions": ["evaluate_placement", "suggest"],
    "api.exchange": ["export", "import_tree", "read", "read_csv"],
    "api.hypernyms": ["evaluate_hypernyms", "predict", "train"],
    "api.storage": ["drop", "import_links", "import_wordnet", "load", "trees"],
    "api.backups": ["backup", "restore"],
    "api.queries": ["query"],
    "api.search": ["index", "search"],
    "api.replication": ["poster"],
    "api.review_page": ["review"],
    "api.sample": ["copy_samples", "demo", "sample_path"],
    "api.scores": ["evaluate_edges", "evaluate_lca", "evaluate_paths", "report"],
    "api.browser": ["browse", "show"],
    "cypher.database": ["Database"],
    "errors": ["ArborvecError", "DatabaseError", "InputError", "StateError"],
    "loader.core.keys": ["Key"],
    "loader.core.recipe": ["Nodes"],
    "loader.core.hierarchy": ["Hierarchy"],
    "rows": ["Rows"],
    "server.local": ["LocalServer"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'arborvec' has no attribute {name!r}")
        found = getattr(import_module(f"arborvec.{_MODULES[name]}"), name)
        if isinstance(found, FunctionType):
            found = import_module("arborvec.output").protecting_inputs()(found)
            # Pickle finds a function by its module and name.
            found.__module__ = __name__
        return globals().setdefault(name, found)

    def __dir__() -> list[str]:
        return __all__
