"""Reading a tree for what a first threat model needs to know. Nothing in it is run or imported."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import TypeVar

from tmbot.authoring.survey import documents, layout
from tmbot.authoring.survey.entry_points import entry_points_in, most_exposed
from tmbot.authoring.survey.facts import SeenComponent, SeenEntryPoint, Survey, Topic, is_plain
from tmbot.authoring.survey.topics import TOPICS
from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.text import decode
from tmbot.base.tree import Tree
from tmbot.rules.effects import Effect, Language, effects_of, language_of
from tmbot.rules.source.manifests import is_manifest

__all__ = ["Survey", "survey_tree"]

_Key = TypeVar("_Key")

_MOST_FILES = 3000
_MOST_MANIFESTS = 40
_MOST_PLACES = 3
_LONGEST_LINE = 1000  # beyond it, code is minified or generated
_PYTHON_ASIDES = r'(?ms)""".*?(?:"""|\Z)|^[ \t]*+#[^\n]*+'
_C_LIKE_ASIDES = r"(?ms)^[ \t]*+(?:/\*.*?(?:\*/|\Z)|//[^\n]*+)|^#\[cfg\(test\)\]\nmod \w++ \{.*"
_IMPORT = r"\s*+(?:import|from|use|#\s*+include)\b"
_PUBLIC_FILE = r"(?:^|/)(?:include/.*|__init__\.py|index\.\w+|lib\.rs)$"


def survey_tree(tree: Tree, name: str) -> Survey:
    if not tree.paths:
        raise InputError("there are no files to draft a model from", remedy="Name the project's folder.")
    paths = sorted(filter(is_plain, tree.paths), key=lambda path: (path.count("/"), path))
    own = [path for path in paths if not layout.aside_of(path)]
    sources = [path for path in own if language_of(path) and layout.is_product(path)]
    code = dict(_code_of(tree, sources[:_MOST_FILES]))
    readme = documents.find_readme(own)
    introduction = documents.text_of(tree, readme) if readme else ""
    shown = [text for path, text in code.items() if re.search(_PUBLIC_FILE, path)]
    advertised = {word for text in (introduction, *shown) for word in re.findall(r"\b(\w++)[(,`]", text)}
    manifests = [path for path in own if is_manifest(path) or documents.is_native_build(path)]
    languages = Counter(filter(None, map(language_of, sources)))
    return Survey(
        name=documents.quotable(name) or "Project",
        commit=tree.revision.commit if tree.revision else "",
        description=documents.description_in(readme, introduction),
        languages=dict(languages.most_common()),
        unread=sum(bool(language_of(path)) and layout.is_product(path) for path in tree.paths) - len(code),
        components=tuple(
            _component(part, files, code, advertised)
            for part, files in layout.split_into_components(sources).items()
        ),
        asides=layout.asides_of(filter(language_of, paths)),
        manifests=tuple(manifests[:_MOST_MANIFESTS]),
        dependencies=documents.dependencies_in(tree, manifests[:_MOST_MANIFESTS]),
        switches=tuple(documents.switches_in(tree, own)),
        policy=documents.read_policy(tree, sorted(tree.paths)),
    )


def _code_of(tree: Tree, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each file without its comments, and with every line where it was."""
    for path, raw in tree.read_many(paths, limits.MIB):
        try:
            text = decode(raw, path)
        except InputError:
            continue
        asides = _PYTHON_ASIDES if language_of(path) is Language.PYTHON else _C_LIKE_ASIDES
        lines = re.sub(asides, lambda match: "\n" * match[0].count("\n"), text).split("\n")
        yield path, "\n".join(line if len(line) <= _LONGEST_LINE else "" for line in lines)


def _component(name: str, files: Sequence[str], code: dict[str, str], advertised: Set[str]) -> SeenComponent:
    points: list[SeenEntryPoint] = []
    effects: dict[Effect, list[Place]] = defaultdict(list)
    imports: dict[Effect, list[Place]] = defaultdict(list)  # say less than a call does
    topics: dict[Topic, list[Place]] = defaultdict(list)
    for path in files:
        if (text := code.get(path)) and (language := language_of(path)):
            points += entry_points_in(path, text, language)
            for (effect, is_import), line in _first_effects(text, language).items():
                (imports if is_import else effects)[effect].append(Place(path, line))
            for topic in TOPICS:
                if language in topic.languages and (match := re.search(topic.sign, text)):
                    topics[topic].append(Place(path, text.count("\n", 0, match.start()) + 1))
    folders = tuple(folder for folder, _ in Counter(map(posixpath.dirname, files)).most_common())
    exposed = tuple(most_exposed(points, advertised))
    return SeenComponent(
        name, folders, tuple(files), exposed, _first_few({**imports, **effects}), _first_few(topics)
    )


def _first_effects(code: str, language: Language) -> dict[tuple[Effect, bool], int]:
    """By effect, and by whether the line only imports something."""
    lines: dict[tuple[Effect, bool], int] = {}
    for number, line in enumerate(code.split("\n"), 1):
        for effect in effects_of(line, language) if line else ():
            lines.setdefault((effect, bool(re.match(_IMPORT, line))), number)
    return lines


def _first_few(places: dict[_Key, list[Place]]) -> dict[_Key, tuple[Place, ...]]:
    return {key: tuple(found[:_MOST_PLACES]) for key, found in places.items()}
