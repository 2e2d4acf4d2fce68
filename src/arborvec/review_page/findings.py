"""The encoder and the ranker, kept loaded, and what the ranker doubts in the tree."""

import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from arborvec.errors import ArborvecError
from arborvec.loader.curation.newcomers import is_learnt
from arborvec.loader.placement import kinds
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.store import access, vectors
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.loader.text.language import Language
from arborvec.review_page.mirror import Mirror
from arborvec.review_page.suggestions import LaterSuggestions
from arborvec.review_page.wordnet_cache import WordNetCache

_DOUBTS = 200
# In a larger tree, duplicates and misplaced nodes are looked for only when they are asked for.
_QUICKLY_SEARCHED = 3_000


@dataclass
class Findings:
    found: list[Any] = field(default_factory=list)
    running: bool = True
    error: str | None = None


class PlacerCache:
    """All of its slow work is done outside the write lock, so that no edit waits for it."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._lock = mirror, threading.Lock()
        self._placer: LearntPlacer | None = None
        self._revision: str | None = None
        self.findings: dict[str, Findings] = {}
        self.later = LaterSuggestions(mirror, self.placer)
        self._wordnet, self._reads_wordnet = WordNetCache(), False
        self._warming = threading.Thread(target=self._warm_up, daemon=True)
        self._warming.start()

    @property
    def is_learning(self) -> bool:
        return self._warming.is_alive()

    @property
    def is_warm(self) -> bool:
        return not (self.is_learning or self._wordnet.is_filling)

    def close(self) -> None:
        self._wordnet.close()

    def _warm_up(self) -> None:
        # Whatever fails here fails again, with its message, when the user asks for it.
        with suppress(Exception):
            placer = self._placer_if_learnt()
            record = self._mirror.record
            if encoder := placer.tree.terms.encoder if placer else vectors.encoder_of(record):
                encoder.load()
            if placer and encoder and kinds.has_kinds(placer.tree):
                self._reads_wordnet = Language.of(record.lang).is_english
            if self._reads_wordnet:
                self._wordnet.start_filling()
            if placer and len(placer.tree) <= _QUICKLY_SEARCHED:
                for kind in {"duplicates", "misplaced"} - self.findings.keys():
                    self.look_for(kind)

    def placer(self, *, for_items: bool = False) -> LearntPlacer | None:
        """For the tree as it is now. None if it places newcomers by the paper's rule."""
        self._warming.join()
        if for_items and self._reads_wordnet:
            self._wordnet.wait()
        return self._placer_if_learnt()

    def _placer_if_learnt(self) -> LearntPlacer | None:
        if not is_learnt(self._mirror.record):
            return None
        with self._lock:
            return self._current()

    def _current(self) -> LearntPlacer:
        db = self._mirror.db
        while True:
            record = access.tree_record(db, self._mirror.name)
            if self._placer and record.revision == self._revision:
                return self._placer
            try:
                tree = with_vectors(db, record)
                break
            except (ArborvecError, KeyError):
                # Half of an edit may be what went wrong.
                if access.tree_record(db, record.name).revision == record.revision:
                    raise
        placer = self._placer.with_tree(tree) if self._placer else LearntPlacer(tree)
        self._placer, self._revision = placer.ready(), record.revision
        return placer

    def look_for(self, kind: str) -> None:
        """Start to look for "duplicates" or "misplaced" nodes, unless that is under way."""
        if kind not in self.findings or not self.findings[kind].running:
            self.findings[kind] = Findings()
            threading.Thread(target=self._look, args=(kind,), daemon=True).start()

    def _look(self, kind: str) -> None:
        findings = self.findings[kind]
        try:
            with self._lock:
                placer = self._current()
                find = placer.duplicates if kind == "duplicates" else placer.misplaced
                findings.found = find(_DOUBTS)
        except ArborvecError as error:
            findings.error = str(error)
        except Exception:
            traceback.print_exc()
            findings.error = "The search failed. The terminal of `arborvec review` has the cause."
        finally:
            findings.running = False
