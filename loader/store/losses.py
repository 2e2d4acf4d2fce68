"""What loading over a stored tree would lose."""

from arborvec.cypher.database import Database
from arborvec.errors import StateError
from arborvec.loader.core import differences
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.store import records
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import read_rejected
from arborvec.output import log


def refuse_losses(db: Database, tree: Record) -> None:
    """Raise if the tree has gained anything since it was loaded."""
    (changes,) = db.read("tree/user_changes", tree=tree.name)
    models = [r.name for r in records.every(db, "Prediction") if r["tree"] == tree.name and r.ready]
    others = db.read("nodes/others", tree=tree.name)
    gains = {
        "{} added entities": tree["added"],
        "the predictions of {}": ", ".join(models),
        "{} relationships of your own": changes["relationships"],
        "your own labels or properties on {} entities": changes["annotated"],
        "those of its {} moves whose entities are gone (the rest stay pinned)": tree["moved"],
        "{} names that you chose": changes["names"],
        "the merges into {} entities": changes["merges"],
        "{} removals": sum(not row["waiting"] for row in others),
        "{} rejected parents": sum(map(len, read_rejected(db, tree).values())),
        "{} waiting newcomers": tree["waiting"],
    }
    if lost := [what.format(count) for what, count in gains.items() if count]:
        raise _refusal(tree, "; ".join(lost))


def check_edges(record: Record, old: Hierarchy, new: Hierarchy, *, replace: bool) -> None:
    """Refuse to lose decided edges, or with `replace` say how many go."""
    before, after = differences.positions(old), differences.positions(new)
    still = {key for key, decided in zip(new.keys, new.decided.tolist(), strict=True) if decided}

    def changes(key: str) -> bool:
        return key not in after or after[key].parent != before[key].parent

    lost = [
        key
        for key, decided in zip(old.keys, old.decided.tolist(), strict=True)
        if decided and key not in still
    ]
    if lost:
        changing = sum(map(changes, lost))
        loss = f"{len(lost):,} known or pinned edges, of which {changing:,} would change"
        if not replace:
            raise _refusal(record, loss, "Give --known again, use")
        log.warning("Replacing the tree loses %s. `arborvec undo` brings them back.", loss)
    elif (record["format"] == 1 or record["known_unmarked"]) and (
        count := sum(key in after and key not in still and changes(key) for key in before)
    ):
        log.warning(
            "%s of the tree's %s edges change. It is of format 1, which did not mark known edges, "
            "so some may have come from --known. `arborvec undo` brings them back.",
            f"{count:,}",
            f"{len(old):,}",
        )


def _refusal(tree: Record, loss: str, start: str = "Use") -> StateError:
    return StateError(
        f"Replacing the tree {tree.name!r} would lose {loss}. {start} `arborvec update` to keep "
        "them, add --replace to go on, or choose another --tree."
    )
