"""Suggestions for waiting newcomers that take in the categories which were made after them.

They are computed in the background and never stored, so that making a category stays one quick
change, and undoing it takes them back too.
"""

import threading
import traceback
from collections.abc import Callable, Mapping

from arborvec.errors import ArborvecError
from arborvec.loader.curation.rejections import suggest_again
from arborvec.loader.placement.placer import Placer
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Node, decision_of
from arborvec.review_page.mirror import Mirror

# In a larger tree, ranking again after every filed category would slow each next decision.
_QUICKLY_RANKED = 3_000


def _wording(node: Node) -> tuple[object, ...]:
    return node.name, node.definition, decision_of(node).is_category


class LaterSuggestions:
    def __init__(self, mirror: Mirror, placer: Callable[[], Placer | None]) -> None:
        self._mirror, self._placer = mirror, placer
        self._known: Mapping[str, tuple[object, ...]] = {}
        self._ranked: dict[str, Node] = {}
        self.running = False
        # Goes up whenever there is a new result.
        self.round = 0

    def follow(self) -> None:
        """Rank again if a category is new since last time. The mirror must be current."""
        outline = self._mirror.outline
        is_small = len(outline.entities) <= _QUICKLY_RANKED
        made = {
            key: (node.name, node.definition, node.parent)
            for key in outline.added
            if (node := outline.entities[key]).label == "Category"
            # Only a category that was filed from its card has a score.
            and (is_small or (node.edge and node.edge.score is None))
        }
        if self.running or made == self._known:
            return
        self._known = made
        if made and outline.waiting:
            self.running = True
            threading.Thread(target=self._rank, args=(list(outline.waiting),), daemon=True).start()
        else:
            self._ranked = {}

    def _rank(self, keys: list[str]) -> None:
        try:
            placer, draft = self._placer(), Draft(self._mirror.db, self._mirror.record)
            draft.load(keys)
            if keys := [key for key in keys if draft[key].label == "Newcomer"]:
                suggest_again(draft, keys, placer)
            self._ranked = {key: draft[key]._replace(vector=None) for key in keys}
        except ArborvecError:
            # The stored suggestions stand.
            pass
        except Exception:
            traceback.print_exc()
        finally:
            self.round += 1
            self.running = False

    def of(self, key: str, stored: Node) -> Node:
        """The newcomer with its later suggestions, if a new category is among them."""
        later = self._ranked.get(key)
        if not later or _wording(later) != _wording(stored):
            return stored
        new = set(later.targets("SUGGESTED_PARENT")) & self._known.keys()
        new -= {*stored.targets("SUGGESTED_PARENT"), *stored.targets("REJECTED_PARENT")}
        # A rejection that was taken back since is missing from the later ones.
        is_current = set(later.targets("REJECTED_PARENT")) <= set(stored.targets("REJECTED_PARENT"))
        return later if new and is_current else stored
