"""The functions that a project offers to others, by its headers, exports and manifests."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from tmbot.authoring.survey.source import SourceFile
from tmbot.base.text import fold
from tmbot.rules.effects import Language

_PARAMETERS = r"\((?P<parameters>[^()]{0,600}+)"
# In each, `type` opens what the indented functions below it belong to, and `other` ends that.
_PYTHON = (
    rf"(?m)^(?:class (?P<type>\w++)|(?P<inner> {{4}})?(?:async )?def (?P<name>\w++){_PARAMETERS}"
    r"|(?P<other>if |try:))"
)
_PYTHON_EXPORTS = r"(?m)^(?:from (?P<module>[\w.]++) import|__all__[^=\n]*+=) ?(?:[(\[][^)\]]*+|.*+)"
_JAVASCRIPT = (
    r"(?m)^(?:(?P<exported>export (?:default )?|module\.exports = )?(?:(?:abstract )?class (?P<type>\w++)|(?:"
    r"(?:async )?function\b\*? ?|(?:const|let|var) |(?P<owner>[\w.]+?)(?:\.prototype)?\."
    r"|(?P<inner> {2}| {4}|\t)(?:public )?(?:static )?(?:async )?)??"
    r"(?!(?:if|for|while|switch|catch|function|return|constructor|async)\b)(?P<name>[a-zA-Z]\w*+)?"
    rf"(?: = (?:async )?(?:function ?\w*+)?)? ?{_PARAMETERS}\)[^;\n]{{0,80}}(?:\{{$|=>))|(?P<other>\}}))"
)
_JAVASCRIPT_EXPORTS = (
    r"\bexports(?:\.\w++)? = (?!function|async|class)(?:\{[^}]*+|.*+)|\bexports = class \w++"
    r"|\bexport (?:\{[^}]*+|(?:default )?(?:abstract )?class \w++|default \w++)"
    r"|\b\w++ = (?:module\.)?exports\b"
)
_JAVASCRIPT_IMPORT = r"""(?:\brequire\(|\bfrom )["'](\.[^"'\n]*+)"""
_JAVASCRIPT_REEXPORT = (
    rf"(?:\bexports(?:\.\w++)? = |\bexport (?:\*|\{{[^}}]{{0,2000}}+\}}) ){_JAVASCRIPT_IMPORT}"
)
_GO = rf"(?m)^func (?:\((?:\w++ )?\*?(?P<owner>\w++)[^()]{{0,80}}+\) )?(?P<name>[A-Z]\w*+){_PARAMETERS}"
_RUST = (
    r"(?m)^(?:impl(?:<[^{\n]{0,99}?>)? (?P<type>\w++)|(?P<other>\})|(?P<inner> {4})?"
    rf"pub (?:const |async |unsafe )*+fn (?P<name>\w++)(?:<[^(\n]{{0,99}}>)?{_PARAMETERS})"
)
_JAVA = rf"(?m)^[ \t]{{0,4}}public [^(=\n]{{1,99}} (?P<name>[a-z]\w*+){_PARAMETERS}"
_HEADERS = (".h", ".hh", ".hpp")
_LIBRARY = r"lib_L?T?LIBRARIES|library ?\("
_INSTALLED = (
    r"include_HEADERS *+\+?=(?:.*\\\n)*+.*"
    r"|\b(?:install_headers\(|PUBLIC_HEADER\b|(?i:install) ?\(\s*+FILES)[^)]*+"
)
_PROTOTYPE = re.compile(
    r"[\w*&>)]\s*?[\s*&](?P<name>(?=\w*[a-z])[a-zA-Z]\w*+)\s*+"
    rf"(?:[A-Z_]++\s*+\()?(?!\(\s*\*){_PARAMETERS}"  # also through a macro, as in `int f OF((int a));`
)
_PRIVATE_FOLDER = r"(?:^|/)(?:internal|impl|detail|private)/"


class Function(NamedTuple):
    source: SourceFile
    match: re.Match[str]  # it may still prove to be in a comment or a string
    name: str
    owner: str = ""  # its class or type


class BuildFacts(NamedTuple):
    name: str
    builds: Mapping[str, str]  # the text of each manifest and build file, by its path
    advertised: Set[str]  # the names that the README shows as code
    has_main: bool  # in C or C++


def public_functions(sources: Sequence[SourceFile], project: BuildFacts) -> Iterator[Function]:
    for language, reader in _READERS.items():
        own = (one for one in sources if one.language is language)
        yield from reader([one for one in own if not re.search(_PRIVATE_FOLDER, one.path)], project)


def _python(sources: Sequence[SourceFile], project: BuildFacts) -> Iterator[Function]:
    """What the packages re-export or `__all__` lists. Without either, all that has no underscore."""
    exported = {name for one in sources for name in _python_exports(one)}
    declared = (one for source in sources for one in _declared(source, _PYTHON))
    public = [one for one in declared if "_" not in (one.name[0], one.owner[:1])]
    if not any((one.owner or one.name) in exported for one in public):
        return (one for one in public if not re.search(r"(?:^|/)_(?!_init)", one.source.path))
    return (one for one in public if (one.owner or one.name) in exported or _is_package(one.source))


def _python_exports(source: SourceFile) -> Iterator[str]:
    for found in source.find(_PYTHON_EXPORTS) if _is_package(source) or "__all__" in source.text else ():
        module = found["module"]
        if not module or (_is_package(source) and module.partition(".")[0] in ("", *source.path.split("/"))):
            yield from re.findall(r"\w++", found[0].partition(" import")[2] or found[0])


def _is_package(source: SourceFile) -> bool:
    return _stem(source.path) == "__init__"


def _javascript(sources: Sequence[SourceFile], project: BuildFacts) -> Iterator[Function]:
    for source in _modules_offered(sources, project) or sources:
        listed = {name for one in source.find(_JAVASCRIPT_EXPORTS) for name in re.findall(r"\w++", one[0])}
        for one in _declared(source, _JAVASCRIPT):
            if one.owner in ("exports", "module.exports"):
                yield one._replace(owner="")
            elif one.match["exported"] or (one.owner or one.name) in listed:
                # A module that is one function has no name but its file's.
                yield one._replace(name=one.name or _stem(source.path))


def _modules_offered(sources: Sequence[SourceFile], project: BuildFacts) -> list[SourceFile]:
    """Those that a package.json opens, those that they pass on, and what an index gathers."""
    by_name = {posixpath.splitext(one.path)[0]: one for one in sources}

    def module(beside: str, target: str) -> Iterator[SourceFile]:
        name = re.sub(r"\.[cm]?[jt]sx?$", "", posixpath.join(posixpath.dirname(beside), target))
        unbuilt = re.sub(r"\b(?:dist|build|lib)/(?:(?:esm|cjs)/)?", "src/", name)
        names = map(posixpath.normpath, (name, f"{name}/index", unbuilt))
        yield from [by_name[one] for one in names if one in by_name][:1]

    offered = [
        one
        for path, text in project.builds.items()
        if path.endswith("package.json")
        for target in _opened_by(text)
        for one in module(path, target)
    ]
    indexes = {one for one in offered if _stem(one.path) == "index"}
    for source in (offered := list(dict.fromkeys(offered))):
        gathers = source in indexes or any(source.find(r"\bexports\.\w++ = \w++;"))
        for found in source.find(_JAVASCRIPT_IMPORT if gathers else _JAVASCRIPT_REEXPORT):
            offered += (one for one in module(source.path, found[1]) if one not in offered)
    return offered


def _opened_by(manifest: str) -> list[str]:
    try:
        fields = json.loads(manifest)
        named = json.dumps([fields.get(key) for key in ("exports", "main", "module")])
    except (ValueError, AttributeError, RecursionError):
        return []
    return [text for text, is_key in re.findall(r'"([^"]*+)"(:?)', named) if not is_key] or ["index"]


def _c(sources: Sequence[SourceFile], project: BuildFacts) -> Iterator[Function]:
    """From the headers that the build installs, or else from those that look meant for others."""
    headers = [one for one in sources if one.path.endswith(_HEADERS)]
    installed = {name for text in project.builds.values() for name in _installed_headers(text)}
    if project.has_main and not any(re.search(_LIBRARY, text) for text in project.builds.values()):
        return iter(())  # a program's headers describe its formats, or are other people's
    chosen = [one for one in headers if posixpath.basename(one.path) in installed]
    if not chosen:
        chosen = (
            [one for one in headers if "include" in one.path.split("/")]
            or [one for one in headers if fold(project.name).endswith(fold(_stem(one.path)))]
            or headers
            or list(sources)
        )
    return (one for source in chosen for one in _prototypes(source))


def _installed_headers(build: str) -> list[str]:
    lists = " ".join(re.findall(_INSTALLED, build))
    for variable in set(re.findall(r"\$\{(\w++)\}", lists)):
        lists = " ".join([lists, *re.findall(rf"(?i:set) ?\({variable}\b[^)]*+", build)])
    return re.findall(r"(?<![\w-])[\w-]++\.h\w{0,2}\b", lists)


def _prototypes(source: SourceFile) -> Iterator[Function]:
    """Of the top level, of namespaces, and of the public part of classes."""
    scopes = [("", True)]  # the class of each open brace, and whether others can call what is there
    for piece in re.finditer(r"([^;{}]*+)([;{}]|\Z)", source.code):
        statement, (owner, is_open) = piece[1], scopes[-1]
        if owner and (labels := re.findall(r"\b(public|protected|private):", statement)):
            scopes[-1] = owner, is_open = owner, labels[-1] == "public" and scopes[-2][1]
        found = _PROTOTYPE.search(source.code, *piece.span(1)) if is_open else None
        hidden = r"\btypedef\b" if owner else r"\b(?:typedef|static)\b"
        if found and not re.search(hidden, statement):
            yield Function(source, found, found["name"], owner)
        if piece[2] == "{":
            kind = None if found else re.search(r"\b(class|struct) (?:[A-Z_]++ )?(\w++)[^()]*+$", statement)
            opens = bool(re.search(r"\bnamespace (?!detail|internal)\w|\bextern\s*+$", statement))
            scopes.append((kind[2], is_open and kind[1] == "struct") if kind else ("", is_open and opens))
        elif piece[2] == "}" and len(scopes) > 1:
            scopes.pop()


def _go(sources: Sequence[SourceFile], project: BuildFacts) -> Iterator[Function]:
    libraries = (one for one in sources if not any(one.find(r"(?m)^package main\b")))
    return (one for source in libraries for one in _declared(source, _GO) if not one.owner[:1].islower())


def _rust(sources: Sequence[SourceFile], project: BuildFacts) -> Iterator[Function]:
    """What `pub mod` and `pub use` lead to. A crate without a lib.rs has no callers."""
    if not any(_stem(one.path) == "lib" for one in sources):
        return
    offers = [found for one in sources for found in one.find(r"(?m)^pub (?:mod (\w++)|use ([^;]*+))")]
    used = " ".join(found[2] or "" for found in offers)
    modules = {"lib", *(found[1] for found in offers), *re.findall(r"\b(\w++)::\*", used)}
    names = set(re.findall(r"\b(\w++)(?!::)", used))
    for source in sources:
        is_open = _stem(source.path.removesuffix("/mod.rs")) in modules
        hidden = set(re.findall(r"(?m)^(?:pub\(\w++\) )?(?:struct|enum) (\w++)", source.text))
        for one in _declared(source, _RUST):
            if (is_open or (one.owner or one.name) in names) and one.owner not in hidden:
                yield one


def _java(sources: Sequence[SourceFile], project: BuildFacts) -> Iterator[Function]:
    """The public methods of public classes, in the packages that a module exports."""
    modules = (one for one in sources if _stem(one.path) == "module-info")
    exports = (found[1] for one in modules for found in one.find(r"\bexports ([\w.]++);"))
    packages = tuple(name.replace(".", "/") for name in exports)
    for source in sources:
        name = _stem(source.path)
        is_exported = not packages or posixpath.dirname(source.path).endswith(packages)
        if is_exported and re.search(rf"(?m)^public [\w ]{{0,40}} {re.escape(name)}\b", source.text):
            yield from (one._replace(owner=name) for one in _declared(source, _JAVA))


def _declared(source: SourceFile, pattern: str) -> Iterator[Function]:
    """An indented function belongs to the type above it, and to nobody if it is inside anything else."""
    above = ""
    for match in re.finditer(pattern, source.text):
        parts = match.groupdict("")
        if not parts.get("inner"):
            above = parts.get("type", "")
        if match["parameters"] is not None and (not parts.get("inner") or (above and parts["name"])):
            yield Function(source, match, parts["name"], parts.get("owner") or above)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


_READERS: Mapping[Language, Callable[[Sequence[SourceFile], BuildFacts], Iterator[Function]]] = {
    Language.PYTHON: _python,
    Language.JAVASCRIPT: _javascript,
    Language.C: _c,
    Language.GO: _go,
    Language.RUST: _rust,
    Language.JAVA: _java,
}
