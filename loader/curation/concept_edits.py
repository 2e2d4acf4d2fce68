"""Decisions on one entity's texts and further parents. `join` carries them out."""

from arborvec.errors import InputError
from arborvec.loader.core.languages import language_tag
from arborvec.loader.core.statements import fits, names, nearest
from arborvec.loader.curation import edits
from arborvec.loader.readers.files import check_text
from arborvec.loader.store.draft import Draft
from arborvec.output import some


def define(draft: Draft, key: str, definition: str) -> None:
    """Give an entity a definition, or with an empty one take it away."""
    check_text("The command", [definition])
    draft.decide(key, draft.decision(key).but(definition=definition.strip()))


def add_alias(draft: Draft, key: str, alias: str) -> None:
    check_text("The command", [alias])
    said, alias = draft.decision(key), alias.strip()
    if not alias or alias == (said.name or draft[key].name):
        raise InputError(f"{alias!r} is empty, or the entity's own name. Give another alias.")
    dropped = [each for each in said.dropped_aliases if each != alias]
    draft.decide(key, said.but(aliases=[*said.aliases, alias], dropped_aliases=dropped))


def drop_alias(draft: Draft, key: str, alias: str) -> None:
    node, said = draft[key], draft.decision(key)
    if alias not in (*node.aliases, *said.dropped_aliases):
        mend = f"It has: {some(list(node.aliases), 10)}." if node.aliases else "It has none."
        raise InputError(f"{node.name!r} has no alias {alias!r}. {mend}")
    kept = [each for each in said.aliases if each != alias]
    draft.decide(key, said.but(aliases=kept, dropped_aliases=[*said.dropped_aliases, alias]))


def set_label(draft: Draft, key: str, language: str, text: str) -> None:
    """Give an entity its label in a language, or with no text drop it. The tree's own renames."""
    check_text("The command", [language, text])
    try:
        tag, own = language_tag(language), language_tag(draft.record.lang)
    except InputError:
        raise InputError(
            f"{language!r} is no language. Write a label as de=TEXT or pt-BR=TEXT."
        ) from None
    name = nearest(names(edits.concept_of(draft, key).statements), own)
    is_regional_name = name and fits(name, own) and name.language.lower() == tag.lower()
    if tag == own or is_regional_name:
        edits.rename(draft, key, text.strip())
    else:
        said = draft.decision(key)
        draft.decide(key, said.but(labels=dict(said.labels) | {tag: text.strip()}))


def add_parent(draft: Draft, key: str, parent: str) -> None:
    """Put an entity under a further parent."""
    node, said = draft[key], draft.decision(key)
    if not node.in_tree:
        raise InputError(f"{node.name!r} still waits for a parent. File it with `move` first.")
    if parent in ("", key):
        raise InputError("A further parent is another entity, not the root or the entity itself.")
    if not node.parent and said.parent is None:
        # An entity at the top leaves it, as in a thesaurus.
        edits.pin(draft, key, parent)
    elif parent != (node.parent if said.parent is None else said.parent):
        draft.decide(
            key,
            said.but(
                also_under=[*said.also_under, parent],
                not_under=edits.without(draft, said.not_under, parent),
                rejected=edits.without(draft, said.rejected, parent),
            ),
        )


def drop_parent(draft: Draft, key: str, parent: str) -> None:
    """Take an entity from under one of its parents. If that was its first, the next one is."""
    node, said, name = draft[key], draft.decision(key), draft[parent].name
    if parent not in node.above:
        if parent in said.not_under:
            return
        raise InputError(f"{node.name!r} is not under {name!r}. `show` lists its parents.")
    if parent == node.parent:
        if len(node.above) == 1:
            raise InputError(f"{name!r} is the only parent of {node.name!r}. Use `move`.")
        edits.pin(draft, key, node.above[1])
    said = draft.decision(key)
    further = edits.without(draft, said.also_under, parent)
    draft.decide(key, said.but(also_under=further, not_under=[*said.not_under, parent]))


def unpin(draft: Draft, key: str) -> None:
    """Leave an entity's parent to its source, or to the next rebuild. Until then it stays."""
    said = draft.decision(key)
    if said.parent is None:
        raise InputError(f"{draft[key].name!r} is not pinned.")
    # The pin took the place of this parent.
    listed = draft[key].listed.get(key, ("",))[0]
    draft.decide(key, said.but(parent=None, not_under=edits.without(draft, said.not_under, listed)))


def unreject(draft: Draft, key: str, parent: str) -> None:
    """Let an entity or a newcomer be put or suggested under `parent` again."""
    said = draft.decision(key)
    if len(rejected := edits.without(draft, said.rejected, parent)) == len(said.rejected):
        raise InputError(f"{draft[parent].name!r} was not rejected for {draft[key].name!r}.")
    draft.decide(key, said.but(rejected=rejected))
