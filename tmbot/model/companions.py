"""The sidecar and the export that lie beside a model."""

import posixpath
from collections.abc import Callable

from tmbot.base.errors import InputError
from tmbot.base.text import decode
from tmbot.base.tree import Tree
from tmbot.model.other_formats import tool_of
from tmbot.model.threat_model import Companion

_STANDARD_STEM = "threat-model"
PROSE, SIDECAR, EXPORT = f"{_STANDARD_STEM}.md", f"{_STANDARD_STEM}.yaml", f"{_STANDARD_STEM}.json"
_SIDECAR_SUFFIXES, _EXPORT_SUFFIXES = (".yaml", ".yml"), (".json",)


def read_sidecar(tree: Tree, model_path: str) -> Companion | None:
    return _read(tree, model_path, _SIDECAR_SUFFIXES)


def read_export(tree: Tree, model_path: str) -> Companion | None:
    return _read(tree, model_path, _EXPORT_SUFFIXES)


def companion_paths(
    model_path: str, suffixes: tuple[str, ...] = _SIDECAR_SUFFIXES + _EXPORT_SUFFIXES
) -> list[str]:
    """Where they would be, likeliest first."""
    folder, name = posixpath.split(model_path)
    own_stem = posixpath.splitext(name)[0]
    stems = (own_stem, _STANDARD_STEM) if "threat" in own_stem.lower() else (_STANDARD_STEM,)
    return [posixpath.join(folder, stem + suffix) for stem in stems for suffix in suffixes]


def _read(tree: Tree, model_path: str, suffixes: tuple[str, ...]) -> Companion | None:
    if not (path := next(filter(tree.is_file, companion_paths(model_path, suffixes)), None)):
        return None
    from tmbot.base.data import Data, parse_json, parse_yaml

    parse: Callable[[str, str], Data] = parse_json if path.endswith(".json") else parse_yaml
    raw = b""
    try:
        raw = tree.read(path)
        text = decode(raw, path)
        return None if tool_of(path, text) else Companion(path, raw, parse(text, path))
    except InputError as error:
        return Companion(path, raw, error=error)
