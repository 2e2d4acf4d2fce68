"""Link graphs in the graph."""

import hashlib
import json

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.loader.build.link_graph import LinkGraph
from arborvec.loader.store import access, matches, records, switch
from arborvec.loader.store.batches import in_batches, write_rows
from arborvec.loader.store.records import LinkGraphRecord, State


def write_graph(db: Database, name: str, graph: LinkGraph, *, replace: bool) -> LinkGraphRecord:
    """Store a graph in the place of any of that name. The same graph again changes nothing."""
    content = json.dumps([graph.ids, graph.titles]).encode() + graph.links.astype("<i8").tobytes()
    digest = hashlib.sha256(content).hexdigest()
    with access.writing(db, f"importing the link graph {name!r}") as db:
        if old := records.find(db, LinkGraphRecord, name):
            if old.ready and old.digest == digest:
                return old
            own = db.read("links/user_changes", graph=name)[0]["relationships"]
            if own and not replace:
                raise StateError(
                    f"Replacing the link graph {name!r} would lose {own} relationships of your "
                    "own. Add --replace to go on."
                )
            switch.remove(db, old)
        record = LinkGraphRecord(
            name=name, digest=digest, pages=len(graph.ids), links=len(graph.links)
        ).create(db)
        with access.discarding_on_failure(db, record):
            pages = list(zip(graph.ids, graph.titles, range(1, len(graph.ids) + 1), strict=True))
            ids = write_rows(
                db, "Writing pages", "links/create_pages", "pages", pages, threads=2, graph=name
            )

            def link(span: slice) -> list[Row]:
                ends = [(ids[source], ids[target]) for source, target in graph.links[span].tolist()]
                return db.write("links/create_links", links=ends)

            in_batches("Writing links", len(graph.links), link)
            matches.match_truth(db, record)
        return record.save(db, State.READY)


def read_graph(db: Database, name: str) -> LinkGraph:
    record = records.require(db, LinkGraphRecord, name)
    ids = db.read("links/page_ids", graph=name)[0]["ids"]
    pages = in_batches(
        "Reading links", len(ids), lambda span: db.read("links/pages", ids=ids[span])
    )
    access.check_unchanged(db, record)
    rows = {page["id"]: row for row, page in enumerate(pages)}
    links = sorted({(rows[page["id"]], rows[end]) for page in pages for end in page["targets"]})
    return LinkGraph(list(rows), [page["title"] for page in pages], np.array(links).reshape(-1, 2))
