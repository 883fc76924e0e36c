"""Reading a tree for what a first threat model needs to know. Nothing in it is run or imported."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from tmbot.authoring.survey import documents, layout
from tmbot.authoring.survey.entry_points import entry_points_of, programs_in
from tmbot.authoring.survey.facts import SeenComponent, Survey, is_plain
from tmbot.authoring.survey.interface import BuildFacts, Function, public_functions
from tmbot.authoring.survey.source import SourceFile
from tmbot.authoring.survey.topics import TOPICS
from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.text import decode_source
from tmbot.base.tree import Tree
from tmbot.rules.effects import Effect, Language, language_of, signs_of
from tmbot.rules.source.manifests import is_manifest

__all__ = ["Survey", "survey_tree"]

_MOST_FILES = 3000
_MOST_MANIFESTS = 40
_MOST_PLACES = 3
_MOST_IN_A_FILE = 50
_IMPORT = r"\s*+(?:import|from|use|#\s*+include)\b"


def survey_tree(tree: Tree, name: str) -> Survey:
    if not tree.paths:
        raise InputError("there are no files to draft a model from", remedy="Name the project's folder.")
    paths = sorted(filter(is_plain, tree.paths), key=lambda path: (path.count("/"), path))
    own = [path for path in paths if not layout.aside_of(path)]
    product = [path for path in own if language_of(path) and layout.is_product(path)]
    sources = {one.path: one for one in _read(tree, product[:_MOST_FILES])}
    readme = documents.find_readme(own)
    introduction = documents.text_of(tree, readme) if readme else ""
    manifests = [path for path in own if is_manifest(path) or documents.is_native_build(path)]
    build_files = [*manifests[:_MOST_MANIFESTS], *(path for path in own if path.endswith("Makefile.am"))]
    builds = {path: documents.build_text(tree, path) for path in build_files}
    native = (one for one in sources.values() if one.language is Language.C)
    advertised = set(re.findall(r"\b(\w++)[(`]", introduction))
    project = BuildFacts(name, builds, advertised, has_main=any(programs_in(native, builds.values())))
    functions = list(public_functions(list(sources.values()), project))
    languages = Counter(filter(None, map(language_of, product)))
    return Survey(
        name=documents.quotable(name) or "Project",
        commit=tree.revision.commit if tree.revision else "",
        description=documents.description_in(readme, introduction),
        languages=dict(languages.most_common()),
        unread=sum(bool(language_of(path)) and layout.is_product(path) for path in tree.paths) - len(sources),
        components=tuple(
            _component(part, files, sources, functions, project)
            for part, files in layout.split_into_components(product).items()
        ),
        asides=layout.asides_of(filter(language_of, paths)),
        manifests=tuple(manifests[:_MOST_MANIFESTS]),
        dependencies=documents.dependencies_in(tree, manifests[:_MOST_MANIFESTS]),
        switches=tuple(documents.switches_in(tree, own)),
        security=documents.security_text(tree, paths),
    )


def _read(tree: Tree, paths: Sequence[str]) -> Iterator[SourceFile]:
    for path, raw in tree.read_many(paths, limits.MIB):
        if language := language_of(path):
            yield SourceFile(path, decode_source(raw).replace("\r\n", "\n"), language)


def _component(
    name: str,
    files: Sequence[str],
    read: Mapping[str, SourceFile],
    functions: Sequence[Function],
    project: BuildFacts,
) -> SeenComponent:
    sources = [read[path] for path in files if path in read]
    effects = {effect: _places((one, signs_of(one.language)[effect]) for one in sources) for effect in Effect}
    topics = {
        topic: _places((one, topic.sign) for one in sources if one.language in topic.languages)
        for topic in TOPICS
    }
    own = set(sources)
    return SeenComponent(
        name,
        tuple(folder for folder, _ in Counter(map(posixpath.dirname, files)).most_common()),
        tuple(files),
        tuple(entry_points_of(sources, (one for one in functions if one.source in own), project)),
        {effect: places for effect, places in effects.items() if places},
        {topic: places for topic, places in topics.items() if places},
    )


def _places(searches: Iterable[tuple[SourceFile, str | re.Pattern[str]]]) -> tuple[Place, ...]:
    """One in each of the first few files. An import, or code that few builds have, says less than a call."""
    plain: list[Place] = []
    weak: list[Place] = []
    for source, sign in searches:
        starts = [found.start() for found in islice(source.find(sign), _MOST_IN_A_FILE)]
        telling = [
            start
            for start in starts
            if not source.is_optional(start)
            and not re.compile(_IMPORT).match(source.text, source.text.rfind("\n", 0, start) + 1)
        ]
        (plain if telling else weak).extend(map(source.place, (telling or starts)[:1]))
        if len(plain) == _MOST_PLACES or len(weak) == _MOST_IN_A_FILE:
            break
    return tuple((plain or weak)[:_MOST_PLACES])
