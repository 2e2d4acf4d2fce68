"""Reviewing a tree in the browser."""

from arborvec.cypher.database import Database
from arborvec.review_page.server import ReviewServer

__all__ = ["ReviewServer", "review"]


def review(tree: str | None = None, *, port: int = 0, db: Database | None = None) -> ReviewServer:
    """Serve the page on which `tree` is reviewed and rearranged, and return at once.

    It listens on 127.0.0.1, on `port` or on a free one, until it is closed or Python ends.

        page = arborvec.review("shop")
        print(page.url)
    """
    return ReviewServer(tree, port, db)
