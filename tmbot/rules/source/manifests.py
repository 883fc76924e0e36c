"""The runtime dependencies that a manifest declares. Manifests are read as data, and never run."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tmbot.base.paths import name_of

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*+)\s*+(?:$|[\[(<>=!~;@,#\\])")
_GRADLE = re.compile(
    r"""\b(?:api|implementation|compile|runtime|runtimeOnly)[ (]{1,3}"""
    r"""(?:["']([\w.-]++:[\w.-]++)|(libs\.[\w.]++)"""
    r"""|group ?[:=] ?["']([\w.-]++)["'], ?name ?[:=] ?["']([\w.-]++))"""
)


def is_manifest(path: str) -> bool:
    return name_of(path) in _READERS


def runtime_dependencies(path: str, text: str) -> list[str]:
    """Their names, in the manifest's order. Those for tests, builds and optional extras are left out.

    Empty for a file that is no manifest, or that its own tool could not read either.
    """
    reader = _READERS.get(name_of(path))
    try:
        return list(dict.fromkeys(reader(text))) if reader else []
    except (ValueError, SyntaxError, RecursionError):
        return []


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _entries(value: Any, *keys: str) -> dict[str, Any]:
    table = _at(value, *keys)
    return table if isinstance(table, dict) else {}


def _required(table: dict[str, Any]) -> Iterator[str]:
    return (name for name, detail in table.items() if not _at(detail, "optional"))


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _requirements(lines: object) -> Iterator[str]:
    for line in lines if isinstance(lines, list) else ():
        if match := _REQUIREMENT.match(str(line)):
            yield match[1]


def _pyproject(text: str) -> Iterator[str]:
    document = _toml(text)
    yield from _requirements(_at(document, "project", "dependencies"))
    poetry = _entries(document, "tool", "poetry", "dependencies")
    yield from (name for name in _required(poetry) if name != "python")


def _setup_cfg(text: str) -> Iterator[str]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message) from error
    return _requirements(parser.get("options", "install_requires", fallback="").split("\n"))


def _setup_py(text: str) -> Iterator[str]:
    """Only a list that is written out, in the call or in a variable that the call names."""
    import ast
    import warnings

    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(text)))
    variables = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg == "install_requires":
            value = variables.get(node.value.id) if isinstance(node.value, ast.Name) else node.value
            items = value.elts if isinstance(value, ast.List | ast.Tuple) else []
            yield from _requirements([item.value for item in items if isinstance(item, ast.Constant)])


def _cargo(text: str) -> Iterator[str]:
    document = _toml(text)
    for table in (document, *_entries(document, "target").values()):
        yield from _required(_entries(table, "dependencies"))


def _go_mod(text: str) -> Iterator[str]:
    block = ""
    for line in text.split("\n"):
        words = line.partition("//")[0].replace("(", " ( ").split()
        if words[-1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = ""
        elif words and "// indirect" not in line:
            directive, *arguments = [block, *words] if block else words
            if directive == "require" and arguments:
                yield arguments[0].strip('"')


def _pom(text: str) -> Iterator[str]:
    from xml.etree import ElementTree

    if "<!ENTITY" in text:  # an entity can expand without bound
        return
    for dependency in ElementTree.fromstring(text).iterfind("{*}dependencies/{*}dependency"):
        group, artifact, scope, optional = (
            dependency.findtext(f"{{*}}{tag}", "").strip()
            for tag in ("groupId", "artifactId", "scope", "optional")
        )
        if scope in ("", "compile", "runtime") and optional != "true":
            yield f"{group}:{artifact}"


def _gradle(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        if not line.lstrip().startswith(("//", "/*", "*")):
            yield from (":".join(filter(None, groups)) for groups in _GRADLE.findall(line))


_READERS: dict[str, Callable[[str], Iterable[str]]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "requirements.txt": lambda text: _requirements(text.split("\n")),
    "package.json": lambda text: _entries(json.loads(text), "dependencies"),
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "pom.xml": _pom,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
}
