"""Which models a job looks at."""

from collections.abc import Collection

from tmbot.base.errors import InputError
from tmbot.base.target import Target
from tmbot.base.tree import Tree
from tmbot.config import Config, Selected, select_models
from tmbot.model.discovery import NoModelError, is_named_as_model
from tmbot.model.reading import read_model
from tmbot.model.vocabulary import ClaimKind

_MOST_TAKEN_OVER = 12  # promises and exclusions; a page has no room to quote more


def existing_model(target: Target, config: Config) -> str:
    """Its path, or nothing. A model that is named counts even if its file is missing: that is a mistake."""
    try:
        return select_models(target.tree, config, target.file)[0].entry.path
    except NoModelError:
        return ""


def model_in_the_way(target: Target, config: Config, quoted: Collection[str] = ()) -> str:
    """The model that stops a draft, or nothing.

    A page that discovery took for one does not, if it promises and excludes nothing, or if it says little
    and is among the files that the draft has `quoted`.
    """
    path = existing_model(target, config)
    if not path or target.file or config.models or is_named_as_model(path):
        return path
    claims = read_model(target.tree, path).claims
    terms = sum(claim.kind in (ClaimKind.PROPERTY, ClaimKind.CLOSING) for claim in claims)
    return path if terms > (_MOST_TAKEN_OVER if path in quoted else 0) else ""


def pair_models(
    base: Tree, base_config: Config, head: Tree, head_config: Config, named: str = ""
) -> list[tuple[Selected | None, Selected | None]]:
    """Each model of the base with what it became. A change can add to the list, and never take from it."""
    earlier = _present(base, base_config, named)
    if named and not earlier and head.is_file(named):
        earlier = _moved_away(base, base_config, head)
    known = {model.entry.path for model in earlier}
    later = {model.entry.path: model for model in _present(head, head_config, named)}
    added = [model for path, model in later.items() if path not in known]
    pairs: list[tuple[Selected | None, Selected | None]] = []
    for before in earlier:
        if head.is_file(before.entry.path):
            found = later.get(before.entry.path) or Selected(before.entry, "")
            pairs.append((before, found._replace(entry=before.entry, reason=before.reason)))
        elif moved := next((model for model in added if not base.is_file(model.entry.path)), None):
            added.remove(moved)
            pairs.append((before, moved._replace(entry=before.entry._replace(path=moved.entry.path))))
        else:
            pairs.append((before, None))
    pairs += [
        (model._replace(prose=None) if base.is_file(model.entry.path) else None, model) for model in added
    ]
    if not pairs:
        if wanted := named or next((entry.path for entry in head_config.models), ""):
            raise InputError("there is no such file", place=wanted, remedy="Check the model's path.")
        raise NoModelError
    return pairs


def _moved_away(base: Tree, config: Config, head: Tree) -> list[Selected]:
    """A model that is named by a new path was the base's own, if just one of those has gone."""
    gone = [model for model in _present(base, config, "") if not head.is_file(model.entry.path)]
    return gone if len(gone) == 1 else []


def _present(tree: Tree, config: Config, named: str) -> list[Selected]:
    try:
        return [model for model in select_models(tree, config, named) if tree.is_file(model.entry.path)]
    except NoModelError:
        return []
