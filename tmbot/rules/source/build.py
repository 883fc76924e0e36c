"""What a model puts out of scope is not part of what the project builds."""

import posixpath
import re
from collections.abc import Iterator

from tmbot.base import paths
from tmbot.base.place import Place
from tmbot.model.rule import SPEC_ERROR, Problem, rule
from tmbot.model.vocabulary import Role
from tmbot.rules.source.facts import Facts

_BUILD_FILE = (
    r"(?:^|/)(?:configure|(?:GNU)?[Mm]akefile(?:\.in|\.am)?|CMakeLists\.txt|meson\.build|BUILD(?:\.bazel)?"
    r"|setup\.py|pyproject\.toml|Cargo\.toml|package\.json|build\.gradle(?:\.kts)?)$|\.(?:mk|cmake|bzl)$"
)
_COMPILES = (
    r"\.(?:o|lo|obj)\b|\$[({](?:CC|CXX)[)}]|add_library|add_executable|target_sources|_SOURCES|SRCS"
    r"|\b(?:sources|srcs) ?[:=]"
)
_REMOVES = r"\brm -|\$\(RM\)|\bdel /|\bunlink\b"
_NEVER_SHIPPED = frozenset(
    {"bench", "benchmarks", "fuzz", "fuzzing", "spec", "specs", "t", "test", "testing", "tests"}
)


@rule(
    "BUILD.scope-matches",
    SPEC_ERROR,
    summary="The build compiles nothing from a folder that is out of scope.",
    why="""Code that ships in the default build is reachable by attackers. Putting its folder out of scope
        closes real vulnerabilities in it as an unsupported component.""",
    remedy="Name the compiled path in the model and say whether it is in scope, or take it out of the build.",
)
def scope_matches(facts: Facts) -> Iterator[Problem]:
    excluded = _excluded_folders(facts)
    inside = tuple(f"{folder}/" for folder in (*excluded, *_NEVER_SHIPPED))
    outside = (path for path in facts.other_files if not path.startswith(inside))
    builds = facts.source_lines(path for path in outside if re.search(_BUILD_FILE, path)) if excluded else {}
    compiling = [
        (Place(path, number), line)
        for path, listing in builds.items()
        for number, line in _compiling(listing.text)
    ]
    for folder, place in excluded.items():
        for there, line in compiling:
            compiled = _paths_under(folder, line, posixpath.dirname(there.path))
            if path := next((path for path in compiled if not _is_named(facts, folder, path)), None):
                message = f"`{folder}/` is out of scope, but `{there}` compiles `{path}`."
                yield Problem(place, message, folder, related=(there,))
                break


def _excluded_folders(facts: Facts) -> dict[str, Place]:
    sections = [one.lines for one in facts.model.sections if one.role is Role.OUT_OF_SCOPE]
    found: dict[str, Place] = {}
    for span in facts.model.document.code_spans:
        if "/" in span.text and any(span.line in section for section in sections):
            folder = posixpath.normpath(span.text.rstrip("*")).strip("/")
            if folder != "." and facts.tree.is_folder(folder) and folder.split("/")[0] not in _NEVER_SHIPPED:
                found.setdefault(folder, facts.model.place(span.line))
    # A folder that is named inside an excluded one is an example of it, or the exception to it.
    return {
        one: place for one, place in found.items() if not any(one.startswith(f"{other}/") for other in found)
    }


def _compiling(text: str) -> Iterator[tuple[int, str]]:
    """Each command that compiles something, with the line that it starts on."""
    number = 1
    for command in re.findall(
        r"(?:[ \t]*+(?:add_library|target_sources) ?\([^()]*+\))?(?:\\\n|[^\n])*+\n?", text
    ):
        is_comment = command.lstrip().startswith("#")
        if not is_comment and re.search(_COMPILES, command) and not re.search(_REMOVES, command):
            yield number, command
        number += command.count("\n")


def _paths_under(folder: str, command: str, beside: str) -> Iterator[str]:
    for word in re.findall(r"[\w./+*-]++", re.sub(r"(?<!\S)-I\S++", " ", command)):
        for path in (posixpath.join(beside, word.lstrip("/")), word.lstrip("/")):
            if (path := posixpath.normpath(path)).startswith(f"{folder}/"):
                yield path
                break


def _is_named(facts: Facts, folder: str, path: str) -> bool:
    """Whether the model speaks of the compiled part of the folder, and so has made a decision on it."""
    part = path.removeprefix(f"{folder}/").partition("/")[0]
    return f"{folder}/{part.rpartition('.')[0] if paths.suffix_of(part) else part}" in facts.model.text
