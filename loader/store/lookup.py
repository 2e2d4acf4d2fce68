"""Finding the entity that a user means."""

from arborvec.cypher.database import Database, Row
from arborvec.errors import InputError
from arborvec.loader.core.hierarchy import no_single_entity
from arborvec.loader.core.keys import PATH_MARK, Key, Reference
from arborvec.loader.readers.files import check_text
from arborvec.loader.store.records import TreeRecord


def find_entity(db: Database, tree: TreeRecord, wanted: Reference) -> Row:
    """The one entity with this name, or else key, path (or a path's end) or alias."""
    if isinstance(wanted, Key):
        check_text("The command", [wanted.text])
        if found := db.read("tree/by_keys", tree=tree.name, keys=[wanted.text]):
            return found[0]
        raise no_single_entity(wanted.text, [])
    check_text("The command", [wanted])
    found = _meant(db.read("tree/find", tree=tree.name, name=wanted), wanted)
    found = found or _by_path(db, tree, wanted)
    if not found and tree.aliased:
        found = db.read("tree/find_alias", tree=tree.name, name=wanted)
    if len(found) == 1:
        return found[0]
    near = [] if found else db.read("tree/near_names", tree=tree.name, name=wanted.lower())
    raise no_single_entity(
        wanted, sorted(row["key"] for row in found), [row["name"] for row in near]
    )


def find_key(db: Database, tree: TreeRecord, wanted: Reference) -> str:
    """The key of the entity, or of the waiting newcomer, that is meant."""
    text = wanted.text if isinstance(wanted, Key) else wanted
    check_text("The command", [text])
    if tree.waiting and (waiting := db.read("tree/find_newcomer", tree=tree.name, name=text)):
        if isinstance(wanted, Key):
            found = [row for row in waiting if row["key"] == text]
        else:
            found = _meant(waiting + db.read("tree/find", tree=tree.name, name=text), text)
        if len(found) == 1:
            return str(found[0]["key"])
        if found:
            raise no_single_entity(text, sorted(row["key"] for row in found))
    return str(find_entity(db, tree, wanted)["key"])


def find_past_key(db: Database, tree: TreeRecord, wanted: Reference) -> str:
    """As `find_key`, but it also finds an entity that was removed."""
    try:
        return find_key(db, tree, wanted)
    except InputError:
        text = wanted.text if isinstance(wanted, Key) else wanted
        check_text("The command", [text])
        if len(found := db.read("tree/find_gone", tree=tree.name, name=text)) != 1:
            raise
        return str(found[0]["key"])


def _meant(found: list[Row], text: str) -> list[Row]:
    """Of the nodes with this key or name, those so named. Among namesakes, the key chooses."""
    named = [row for row in found if row["name"] == text]
    return [row for row in named if row["key"] == text] or named or found


def _by_path(db: Database, tree: TreeRecord, path: str) -> list[Row]:
    *above, name = path.split(PATH_MARK)

    def fits(row: Row) -> bool:
        ancestors = db.read("queries/ancestors", tree=tree.name, name=row["key"])
        return [up["name"] for up in ancestors[: len(above)]] == above[::-1]

    return list(filter(fits, db.read("tree/named", tree=tree.name, name=name))) if above else []
