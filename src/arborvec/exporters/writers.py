"""One writer a format. Names stay text in all of them."""

import csv
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from arborvec.loader.arrays import ROOT, nullable
from arborvec.loader.readers.table import as_text
from arborvec.loader.tree import shape
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.output import replacing
from arborvec.settings import FORMAT, PathLike

# A search for a term also finds its children and grandchildren.
SYNONYM_LEVELS = 2


@dataclass(frozen=True)
class Export:
    name: str
    tree: Hierarchy
    # The keys of the children whose edge a ground truth confirms, if there is one.
    confirmed: Collection[str] | None = None
    # For each row, a fingerprint of what a stored tree held when it was exported.
    origins: list[str] | None = None

    def columns(self) -> dict[str, list[Any]]:
        tree = self.tree
        parents = tree.parents.tolist()
        columns: dict[str, list[Any]] = {
            "name": tree.names,
            "parent": [None if row == ROOT else tree.names[row] for row in parents],
            "key": tree.keys,
            "parent_key": [None if row == ROOT else tree.keys[row] for row in parents],
            "distance": nullable(tree.distance.round(6)),
            "score": nullable(tree.score.round(6)),
            "power": tree.power.tolist(),
            "rank": list(range(1, len(tree) + 1)),
            "depth": tree.depth.tolist(),
            "pinned": tree.pinned.tolist(),
        }
        if tree.clusters:
            columns["cluster"] = tree.clusters
        if (also := tree.runner_ups) and len(also.children):
            ends = zip(
                also.children.tolist(), also.parents.tolist(), also.ranks.tolist(), strict=True
            )
            for child, parent, rank in ends:
                if f"parent_key_{rank}" not in columns:
                    columns[f"parent_key_{rank}"] = [None] * len(tree)
                columns[f"parent_key_{rank}"][child] = tree.keys[parent]
        return columns


def write(export: Export, path: PathLike, kind: str) -> None:
    with replacing(path) as scratch:
        _WRITERS[kind](export, scratch)


def _csv(export: Export, path: Path) -> None:
    columns = export.columns() | {"format": [FORMAT] * len(export.tree)}
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(columns)
        for row in zip(*columns.values(), strict=True):
            writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in row])


def _parquet(export: Export, path: Path) -> None:
    import pyarrow
    from pyarrow import parquet

    notes = {"arborvec_format": str(FORMAT), "tree": export.name}
    parquet.write_table(pyarrow.table(export.columns(), metadata=notes), path)


def _json(export: Export, path: Path) -> None:
    columns = export.columns()
    entities = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    content = {"format": FORMAT, "tree": export.name, "settings": vars(export.tree.settings)}
    path.write_text(json.dumps(content | {"entities": entities}, ensure_ascii=False), "utf-8")


def _graphml(export: Export, path: Path) -> None:
    import networkx

    def legal(text: str) -> str:
        return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)

    tree, graph = export.tree, networkx.DiGraph(tree=export.name, arborvec_format=FORMAT)
    keys = list(map(legal, tree.keys))
    for key, name, power, depth in zip(
        keys, tree.names, tree.power.tolist(), tree.depth.tolist(), strict=True
    ):
        graph.add_node(key, name=legal(name), power=power, depth=depth)
    for key, parent, distance in zip(
        keys, tree.parents.tolist(), nullable(tree.distance), strict=True
    ):
        if parent != ROOT:
            graph.add_edge(
                key, keys[parent], **({} if distance is None else {"distance": distance})
            )
    networkx.write_graphml(graph, path)


def _dot(export: Export, path: Path) -> None:
    def quoted(text: str) -> str:
        return (
            '"'
            + re.sub(r'["\\]', r"\\\g<0>", text).replace("&", "&amp;").replace("\n", r"\n")
            + '"'
        )

    tree = export.tree
    lines = [f"// arborvec format {FORMAT}", f"digraph {quoted(export.name)} {{", "  rankdir=BT;"]
    lines += [f"  {row} [label={quoted(name)}];" for row, name in enumerate(tree.names)]
    lines += [f"  {row} -> {up};" for row, up in enumerate(tree.parents.tolist()) if up != ROOT]
    path.write_text("\n".join([*lines, "}\n"]), "utf-8")


def _skos(export: Export, path: Path) -> None:
    from rdflib import OWL, RDF, SKOS, Graph, Literal, URIRef

    tree, graph = export.tree, Graph()
    scheme = URIRef(f"urn:arborvec:{quote(export.name, safe='')}")
    graph.add((scheme, RDF.type, SKOS.ConceptScheme))
    graph.add((scheme, SKOS.prefLabel, Literal(export.name)))
    graph.add((scheme, OWL.versionInfo, Literal(f"arborvec format {FORMAT}")))
    concepts = [URIRef(f"{scheme}:{quote(key, safe='')}") for key in tree.keys]
    for concept, name, parent in zip(concepts, tree.names, tree.parents.tolist(), strict=True):
        graph.add((concept, RDF.type, SKOS.Concept))
        graph.add((concept, SKOS.prefLabel, Literal(name)))
        graph.add((concept, SKOS.inScheme, scheme))
        if parent == ROOT:
            graph.add((concept, SKOS.topConceptOf, scheme))
        else:
            graph.add((concept, SKOS.broader, concepts[parent]))
    graph.serialize(path, "turtle", encoding="utf-8")


def _synonyms(export: Export, path: Path) -> None:
    terms = [re.sub(r"[\\,=#]", r"\\\g<0>", " ".join(name.split())) for name in export.tree.names]
    children = shape.children(export.tree.parents)
    with path.open("w", encoding="utf-8") as stream:
        stream.write(f"# arborvec format {FORMAT}: a term => itself and the terms below it\n")
        for row, term in enumerate(terms):
            found, level = [row], [row]
            for _ in range(SYNONYM_LEVELS):
                level = [child for parent in level for child in children[parent].tolist()]
                found += level
            if len(found) > 1 and term:
                stream.write(
                    f"{term} => {', '.join(dict.fromkeys(terms[r] for r in found if terms[r]))}\n"
                )


def _html(export: Export, path: Path) -> None:
    import jinja2

    tree, confirmed = export.tree, export.confirmed
    order = shape.preorder(tree.parents)
    data = {
        "names": [tree.names[row] for row in order],
        "depths": tree.depth[order].tolist(),
        "sizes": shape.subtree_sizes(tree.parents)[order].tolist(),
        "lengths": nullable(tree.distance[order].round(3)),
        "confirmed": [int(tree.keys[row] in (confirmed or ())) for row in order],
    }
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = pages.get_template("explorer.html").render(
        name=export.name, count=len(tree), data=data, judged=confirmed is not None, format=FORMAT
    )
    path.write_text(page, "utf-8")


_WRITERS: dict[str, Callable[[Export, Path], None]] = {
    "csv": _csv,
    "parquet": _parquet,
    "json": _json,
    "graphml": _graphml,
    "dot": _dot,
    "skos": _skos,
    "synonyms": _synonyms,
    "html": _html,
}
