"""arborvec turns flat embeddings into a hierarchy in Neo4j. docs/python.md is the guide."""

from importlib import import_module
from types import FunctionType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arborvec.api.adding import accept as accept
    from arborvec.api.adding import add as add
    from arborvec.api.adding import waiting as waiting
    from arborvec.api.building import build as build
    from arborvec.api.connection import connect as connect
    from arborvec.api.editing import category as category
    from arborvec.api.editing import clusters as clusters
    from arborvec.api.editing import merge as merge
    from arborvec.api.editing import move as move
    from arborvec.api.editing import reject as reject
    from arborvec.api.editing import remove as remove
    from arborvec.api.editing import rename as rename
    from arborvec.api.exchange import export as export
    from arborvec.api.exchange import import_tree as import_tree
    from arborvec.api.exchange import read as read
    from arborvec.api.exchange import read_csv as read_csv
    from arborvec.api.learning import evaluate_hypernyms as evaluate_hypernyms
    from arborvec.api.learning import predict as predict
    from arborvec.api.learning import train as train
    from arborvec.api.loading import drop as drop
    from arborvec.api.loading import import_links as import_links
    from arborvec.api.loading import import_wordnet as import_wordnet
    from arborvec.api.loading import load as load
    from arborvec.api.loading import trees as trees
    from arborvec.api.querying import query as query
    from arborvec.api.replication import poster as poster
    from arborvec.api.reviewing import keep_apart as keep_apart
    from arborvec.api.reviewing import review as review
    from arborvec.api.sample import copy_samples as copy_samples
    from arborvec.api.sample import demo as demo
    from arborvec.api.sample import sample_path as sample_path
    from arborvec.api.scoring import evaluate_edges as evaluate_edges
    from arborvec.api.scoring import evaluate_lca as evaluate_lca
    from arborvec.api.scoring import evaluate_paths as evaluate_paths
    from arborvec.api.scoring import report as report
    from arborvec.api.suggesting import evaluate_placement as evaluate_placement
    from arborvec.api.suggesting import suggest as suggest
    from arborvec.api.updating import diff as diff
    from arborvec.api.updating import history as history
    from arborvec.api.updating import undo as undo
    from arborvec.api.updating import update as update
    from arborvec.api.viewing import browse as browse
    from arborvec.api.viewing import show as show
    from arborvec.cypher.database import Database as Database
    from arborvec.errors import ArborvecError as ArborvecError
    from arborvec.errors import DatabaseError as DatabaseError
    from arborvec.errors import InputError as InputError
    from arborvec.errors import StateError as StateError
    from arborvec.loader.recipe import Nodes as Nodes
    from arborvec.loader.tree.hierarchy import Hierarchy as Hierarchy
    from arborvec.rows import Rows as Rows
    from arborvec.server.local import LocalServer as LocalServer

# Each is imported on first use, so that torch and the like load only where they are needed.
_EXPORTS = {
    "api.building": ["build"],
    "api.connection": ["connect"],
    "api.adding": ["accept", "add", "waiting"],
    "api.editing": ["category", "clusters", "merge", "move", "reject", "remove", "rename"],
    "api.updating": ["diff", "history", "undo", "update"],
    "api.suggesting": ["evaluate_placement", "suggest"],
    "api.exchange": ["export", "import_tree", "read", "read_csv"],
    "api.learning": ["evaluate_hypernyms", "predict", "train"],
    "api.loading": ["drop", "import_links", "import_wordnet", "load", "trees"],
    "api.querying": ["query"],
    "api.replication": ["poster"],
    "api.reviewing": ["keep_apart", "review"],
    "api.sample": ["copy_samples", "demo", "sample_path"],
    "api.scoring": ["evaluate_edges", "evaluate_lca", "evaluate_paths", "report"],
    "api.viewing": ["browse", "show"],
    "cypher.database": ["Database"],
    "errors": ["ArborvecError", "DatabaseError", "InputError", "StateError"],
    "loader.recipe": ["Nodes"],
    "loader.tree.hierarchy": ["Hierarchy"],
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
