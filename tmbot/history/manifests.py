"""The packages that a repository publishes, by its manifests. They are read as data, and never run."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from xml.etree import ElementTree

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.text import decode, fold
from tmbot.base.tree import Tree
from tmbot.model.discovery import NOT_ITS_OWN

_NAME = re.compile(r"[\w@][\w@./:~-]{0,200}", re.ASCII)  # and so no `${placeholder}`


def published_packages(tree: Tree) -> tuple[str, ...]:
    """As `ecosystem:name`, the shallowest first. A manifest that its own tool could not read gives none."""
    paths = [path for path in tree.paths if _kind(path) in _MANIFESTS and _is_its_own(path)]
    paths.sort(key=lambda path: (path.count("/"), path))
    packages = []
    for path, content in tree.read_many(paths, limits.DOCUMENT_BYTES):
        ecosystem, name_in = _MANIFESTS[_kind(path)]
        with suppress(InputError, ValueError, SyntaxError, RecursionError, configparser.Error):
            if _NAME.fullmatch(name := name_in(decode(content, path))):
                packages.append(f"{ecosystem}:{name}")
    return tuple(dict.fromkeys(packages))


def _kind(path: str) -> str:
    name = posixpath.basename(path)
    return name if name in _MANIFESTS else posixpath.splitext(name)[1]


def _is_its_own(path: str) -> bool:
    return not any(fold(folder) in NOT_ITS_OWN or folder[0] == "." for folder in path.split("/")[:-1])


def _pyproject(text: str) -> str:
    match tomllib.loads(text):
        case {"project": {"classifiers": [*classifiers]}} if "Private :: Do Not Upload" in classifiers:
            return ""
        case {"project": {"name": str(name)}} | {"tool": {"poetry": {"name": str(name)}}}:
            return name
    return ""


def _setup_cfg(text: str) -> str:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return parser.get("metadata", "name", fallback="")


def _setup_py(text: str) -> str:
    """An extension has a `name` too, so it is the call's own keyword or none."""
    import ast
    import warnings

    with warnings.catch_warnings(action="ignore"):
        nodes = ast.walk(ast.parse(text))
    for call in nodes:
        match call:
            case ast.Call(func=ast.Name(id="setup") | ast.Attribute(attr="setup"), keywords=keywords):
                names = (each.value for each in keywords if each.arg == "name")
                return next((str(name.value) for name in names if isinstance(name, ast.Constant)), "")
    return ""


def _json_name(text: str) -> str:
    match json.loads(text):
        case {"private": True | "true"}:
            return ""
        case {"name": str(name)}:
            return name
    return ""


def _cargo(text: str) -> str:
    match tomllib.loads(text):
        case {"package": {"publish": False | []}}:
            return ""
        case {"package": {"name": str(name)}}:
            return name
    return ""


def _pom(text: str) -> str:
    if "<!ENTITY" in text:  # an entity can expand without bound
        return ""
    pom = ElementTree.fromstring(text.strip())
    group, inherited, artifact = (
        pom.findtext(tag, "").strip() for tag in ("{*}groupId", "{*}parent/{*}groupId", "{*}artifactId")
    )
    return f"{group or inherited}:{artifact}" if artifact else ""


def _first(pattern: str) -> Callable[[str], str]:
    return lambda text: match[1] if (match := re.search(pattern, text, re.MULTILINE)) else ""


# By a file's name, or else its suffix: OSV's ecosystem, and how to find the package's name.
_MANIFESTS: dict[str, tuple[str, Callable[[str], str]]] = {
    "pyproject.toml": ("PyPI", _pyproject),
    "setup.cfg": ("PyPI", _setup_cfg),
    "setup.py": ("PyPI", _setup_py),
    "package.json": ("npm", _json_name),
    "composer.json": ("Packagist", _json_name),
    "Cargo.toml": ("crates.io", _cargo),
    "pom.xml": ("Maven", _pom),
    "go.mod": ("Go", _first(r'^module[ \t]+"?([^\s"]+)')),
    "pubspec.yaml": ("Pub", _first(r"""^name:[ \t]*["']?(\w+)""")),
    "mix.exs": ("Hex", _first(r"\bapp:[ \t]*:(\w+)")),
    ".gemspec": ("RubyGems", _first(r"""\.name[ \t]*=[ \t]*["']([^"'\n]{1,200})["']""")),
    ".csproj": ("NuGet", _first(r"<PackageId>([^<]{1,200})</PackageId>")),
}
