"""Reviewing a tree in the browser."""

from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.loader.curation import apart
from arborvec.loader.store.draft import editing
from arborvec.loader.store.lookup import find_key
from arborvec.review_page.server import ReviewServer

__all__ = ["ReviewServer", "keep_apart", "review"]


def review(tree: str | None = None, *, port: int = 0, db: Database | None = None) -> ReviewServer:
    """Serve the page on which `tree` is reviewed and rearranged, and return at once.

    It listens on 127.0.0.1, on `port` or on a free one, until it is closed or Python ends.

        page = arborvec.review("shop")
        print(page.url)
    """
    return ReviewServer(tree, port, db)


def keep_apart(
    entity: str, other: str, tree: str | None = None, *, db: Database | None = None
) -> dict[str, str]:
    """Note that `entity` and `other` are two things, so that review offers no merge of them.

    arborvec.keep_apart("Bass guitars", "Bass amplifiers", "shop")
    """
    with opened(db) as db, editing(db, tree, "keeping two entities apart") as draft:
        keys = [find_key(draft.db, draft.tree, each) for each in (entity, other)]
        apart.keep_apart(draft, *keys)
        first, second = (draft[key].name or key for key in keys)
        draft.commit("keep apart", f"{first!r} and {second!r}")
    return {"name": first, "other": second}
