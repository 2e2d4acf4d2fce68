"""GraphML and DOT, with edges from child to parent."""

import json
import re
from pathlib import Path

from arborvec.exporters.export import Export
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.views import further_edges
from arborvec.loader.readers.table import EXPORT_FORMAT


def legal_in_xml(text: str) -> str:
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)


def write_graphml(export: Export, path: Path) -> None:
    import networkx

    graph = export.tree.to_networkx(also_under=True)
    graph.graph.update(tree=legal_in_xml(export.name), arborvec_format=EXPORT_FORMAT)
    for _, node in graph.nodes(data=True):
        # Gephi shows `label`.
        node["label"] = node["name"]
        if "aliases" in node:
            node["aliases"] = json.dumps(node["aliases"], ensure_ascii=False)
        node.update(
            {name: legal_in_xml(text) for name, text in node.items() if isinstance(text, str)}
        )
    illegal = [key for key in graph if key != legal_in_xml(key)]
    networkx.relabel_nodes(graph, {key: ascii(key) for key in illegal}, copy=False)
    with path.open("wb") as stream:
        networkx.write_graphml(graph, stream)


def write_dot(export: Export, path: Path) -> None:
    def quoted(text: str) -> str:
        escaped = re.sub(r'["\\]', r"\\\g<0>", legal_in_xml(text))
        return '"' + escaped.replace("&", "&amp;").replace("\n", r"\n") + '"'

    tree = export.tree
    lines = [f"// arborvec format {EXPORT_FORMAT}", f"digraph {quoted(export.name)} {{"]
    lines += ["  rankdir=BT;"]
    lines += [f"  {row} [label={quoted(name)}];" for row, name in enumerate(tree.names)]
    lines += [f"  {row} -> {up};" for row, up in enumerate(tree.parents.tolist()) if up != ROOT]
    lines += [f"  {row} -> {up} [style=dashed];" for row, up in further_edges(tree)]
    path.write_text("\n".join([*lines, "}\n"]), "utf-8")
