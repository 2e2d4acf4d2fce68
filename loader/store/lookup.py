"""Finding the entity that a user means."""

from arborvec.cypher.database import Database, Row
from arborvec.loader.core.hierarchy import no_single_entity
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.readers.files import check_text
from arborvec.loader.store.records import Record


def find_entity(db: Database, tree: Record, wanted: str) -> Row:
    """The one entity with this key, or else name, path (or a path's end) or alias."""
    check_text("The command", [wanted])
    found = db.read("tree/find", tree=tree.name, name=wanted) or _by_path(db, tree, wanted)
    if not found and tree["aliased"]:
        found = db.read("tree/find_alias", tree=tree.name, names={wanted: True})
    if len(found) == 1:
        return found[0]
    near = [] if found else db.read("tree/near_names", tree=tree.name, name=wanted.lower())
    raise no_single_entity(
        wanted, sorted(row["key"] for row in found), [row["name"] for row in near]
    )


def find_key(db: Database, tree: Record, wanted: str) -> str:
    """As `find_entity`, but a waiting newcomer counts too."""
    check_text("The command", [wanted])
    if tree["waiting"]:
        keys = [row["key"] for row in db.read("tree/find_newcomer", tree=tree.name, name=wanted)]
        if wanted in keys:
            return wanted
        if len(keys) == 1 and not db.read("tree/find", tree=tree.name, name=wanted):
            return str(keys[0])
    return str(find_entity(db, tree, wanted)["key"])


def _by_path(db: Database, tree: Record, path: str) -> list[Row]:
    *above, name = path.split(PATH_MARK)

    def fits(row: Row) -> bool:
        ancestors = db.read("queries/ancestors", tree=tree.name, name=row["key"])
        return [up["name"] for up in ancestors[: len(above)]] == above[::-1]

    return list(filter(fits, db.read("tree/named", tree=tree.name, name=name))) if above else []
