"""Results on standard output: tables for people, JSON for programs."""

import dataclasses
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arborvec.output import printable

if TYPE_CHECKING:
    from arborvec.evaluation.edges import EdgeScores
    from arborvec.evaluation.hypernyms import HypernymScores
    from arborvec.evaluation.lca import LcaScores
    from arborvec.loader.core.hierarchy import Hierarchy


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return vars(value)
    return f"<{len(value)} bytes>" if isinstance(value, bytes | bytearray) else str(value)


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    elif isinstance(value, list | dict | tuple):
        value = json.dumps(value, ensure_ascii=False, default=_plain)
    elif isinstance(value, bytes | bytearray):
        value = _plain(value)
    return printable(str(value))


def table(rows: Sequence[Mapping[str, Any]] | Mapping[str, Any]) -> str:
    from tabulate import tabulate

    rows = [rows] if isinstance(rows, Mapping) else rows
    if not rows:
        return "(no rows)"
    sides = [
        "right" if any(type(row[column]) in (int, float) for row in rows) else "left"
        for column in rows[0]
    ]
    cells = [[_cell(value) for value in row.values()] for row in rows]
    return str(tabulate(cells, list(rows[0]), disable_numparse=True, colalign=sides))


def emit(
    result: Any, as_json: bool, text: Callable[[Any], str] = table, out: str | None = None
) -> None:
    """If the command's `out` file is standard output, the result goes to standard error."""
    printed = json.dumps(result, indent=2, default=_plain) if as_json else text(result)
    click.echo(printed, err=bool(out) and _is_standard_output(str(out)))


def _is_standard_output(path: str) -> bool:
    try:
        return os.path.samestat(Path(path).stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


def summary(tree: "Hierarchy") -> dict[str, Any]:
    return {
        "entities": len(tree),
        "root_edges": int((tree.depth == 1).sum()),
        "height": int(tree.depth.max()),
        "power": tree.settings.power,
        "agreement": tree.agreement,
    }


def edge_scores(scores: "EdgeScores") -> str:
    measures = ("edges", "directed", "one_hop", "reversed", "undirected", "synonym")
    parents = {
        "the tree's": scores,
        f"always {scores.constant_parent!r}": scores.baselines["constant"],
        "random": scores.baselines["random"],
    }
    parts = [
        f"Edges against {scores.against}. Of {scores.entities:,} entities, "
        f"{scores.root_edges:,} hang from the root and "
        f"{scores.unknown_entities:,} are unknown to it; those are left out.",
        table(
            [
                {"parent": name} | {m: getattr(row, m) for m in measures}
                for name, row in parents.items()
            ]
        ),
    ]
    if scores.several_parents:
        parts.append(table([vars(row) for row in scores.several_parents]))
    if scores.f1:
        parts.append("Below, unknown entities are counted, and their edges are wrong.")
        parts.append(table([{"pairs": name, **row} for name, row in scores.f1.items()]))
    return "\n\n".join(parts)


def lca_scores(scores: "LcaScores") -> str:
    constant = scores.baselines["constant"]
    answers = {
        "the tree's": vars(scores),
        f"always {constant['strict_answer']!r} / {constant['relaxed_answer']!r}": constant,
        "random": scores.baselines["random"],
    }
    examples = [
        {"case": case, **example, "lca": example["lca"] or "(root)"}
        for case, found in scores.examples.items()
        for example in found
    ]
    counts = f"{scores.pairs:,} pairs, without {scores.no_truth:,} that have no common hypernym."
    rows = [
        {"answer": n, "strict": r["strict"], "relaxed": r["relaxed"]} for n, r in answers.items()
    ]
    return "\n\n".join([counts, table(rows), table(examples)])


def hypernym_ranks(scores: "HypernymScores") -> str:
    methods = {f"model {scores.model!r}": vars(scores), **scores.baselines}
    rows = [
        {"truth": hops, "method": name, **vars(found[hops])}
        for hops in ("one_hop", "five_hop")
        for name, found in methods.items()
    ]
    return f"Predicted hypernyms of held-out entities, top 15.\n\n{table(rows)}"


def hypernym_scores(scores: "HypernymScores") -> str:
    confidence = table([vars(row) for row in scores.confidence])
    return f"{hypernym_ranks(scores)}\n\nFirst guesses by score, one-hop.\n\n{confidence}"
