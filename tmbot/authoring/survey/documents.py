"""What the project already says of itself: its README, security policy, manifests and build files."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tmbot.authoring.survey.facts import Policy, Sighting, is_plain
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.text import shorten
from tmbot.base.tree import Tree
from tmbot.model import markup
from tmbot.model.document import BlockKind
from tmbot.rules.source.manifests import runtime_dependencies
from tmbot.text.sentences import sentences

_README = r"(?i)readme(?:\.(?:md|markdown|rst|adoc|txt))?"
_POLICY = r"(?i)(?:\.github/|docs?/)?security(?:\.(?:md|markdown|rst|adoc|txt))?"
_REPORTING = r"(?i)\b(?:report|e-?mail|contact|disclos)"
_STANCE = (
    r"(?i)\bscope\b|\b(?:un)?trusted\b|\bnot (?:be )?(?:an? |considered|treated|supported)|\bguarantee"
    r"|\bby design\b|\bsandbox|\battacker|\bdenial.of.service|\bsupported versions?\b|\bresponsibility\b"
)
_SWITCHES = {
    "CMakeLists.txt": r"(?im)^[ \t]*+option ?\( ?(\w++)",
    "configure.ac": r"AC_ARG_(?:ENABLE|WITH)\(\[?([\w-]++)",
    "meson_options.txt": r"(?m)^option\('([\w-]++)",
}
_CARGO_FEATURES = r"(?ms)^\[features\]$.*?(?=^\[|\Z)"
_LINKED = (
    r"(?im)(?:\bfind_package ?\( ?|\bAC_CHECK_LIB\(\[?|\bPKG_CHECK_MODULES\(\[?|\bdependency\(')([\w+-]++)"
)
_NATIVE_BUILDS = ("CMakeLists.txt", "configure.ac", "meson.build")
_BUILD_TOOLS = frozenset(
    {"doxygen", "gcov", "git", "gtest", "perl", "pkgconfig", "python", "python3", "threads"}
)
_MOST_STATEMENTS = 6
_FEWEST_WORDS = 5
_OPENING_LINES = 25


def text_of(tree: Tree, path: str) -> str:
    """Nothing for a file that cannot be read: a survey goes on with the rest."""
    with suppress(InputError):
        return tree.read_text(path)
    return ""


def find_readme(paths: Sequence[str]) -> str:
    return next((path for path in paths if re.fullmatch(_README, path)), "")


def description_in(readme: str, text: str) -> Sighting | None:
    opening = next((one for one in _sentences(readme, text) if _is_descriptive(one)), None)
    return opening and Sighting(quotable(opening.text), opening.place)


def read_policy(tree: Tree, paths: Sequence[str]) -> Policy | None:
    if not (path := min((path for path in paths if re.fullmatch(_POLICY, path)), key=len, default="")):
        return None
    said = list(_sentences(path, text_of(tree, path), stances=True))
    reporting = next((one.place for one in said if re.search(_REPORTING, one.text)), None)
    stances = [Sighting(quotable(one.text), one.place) for one in said if re.search(_STANCE, one.text)]
    return Policy(path, reporting, tuple(stances[:_MOST_STATEMENTS]))


def dependencies_in(tree: Tree, paths: Sequence[str]) -> tuple[Sighting, ...]:
    found: dict[str, Sighting] = {}
    for path in paths:
        text = text_of(tree, path)
        names = runtime_dependencies(path, text)
        if posixpath.basename(path) in _NATIVE_BUILDS:
            names = [name for name in re.findall(_LINKED, text) if name.lower() not in _BUILD_TOOLS]
        for name in filter(is_plain, names):
            mention = re.search(rf"(?<![\w-]){re.escape(name.rpartition(':')[2])}(?![\w-])", text)
            found.setdefault(
                name.casefold(), Sighting(name, _place(path, text, mention.start() if mention else 0))
            )
    return tuple(found.values())


def is_native_build(path: str) -> bool:
    return posixpath.basename(path) in _NATIVE_BUILDS


def switches_in(tree: Tree, paths: Sequence[str]) -> Iterator[Sighting]:
    """The options that a build offers."""
    for path in paths:
        name = posixpath.basename(path)
        matches: Iterator[re.Match[str]] = iter(())
        text = text_of(tree, path) if name in (*_SWITCHES, "Cargo.toml") else ""
        if name in _SWITCHES:
            matches = re.finditer(_SWITCHES[name], text)
        elif features := re.search(_CARGO_FEATURES, text):
            matches = re.compile(r"(?m)^(?!default\b)([\w-]++) ?=").finditer(text, *features.span())
        yield from (Sighting(one[1], _place(path, text, one.start(1))) for one in matches if is_plain(one[1]))


def quotable(text: str) -> str:
    """Someone else's words, without what could make a link, a tag, a comment or a cell of the draft."""
    text = re.sub(r"\S*://\S*|\S*@\S*|\bwww\.\S*", "…", shorten(text, 240))
    return " ".join(re.sub(r"[^\w\s.,;:!?'’/%+…-]|(?<!\w)_|_(?!\w)|:(?=\d)", " ", text).split())


def _sentences(path: str, text: str, *, stances: bool = False) -> Iterator[Sighting]:
    """With `stances`, an item of a list comes with the heading that says what the list is of."""
    heading = ""
    for block in markup.parse(text, path).blocks if text else ():
        if block.kind is BlockKind.HEADING:
            heading = block.text
        elif block.kind is BlockKind.ITEM and stances:
            yield Sighting(f"{heading}: {block.text}".lstrip(": "), Place(path, block.line))
        elif block.kind is BlockKind.PARAGRAPH:
            yield from (Sighting(one, Place(path, block.line)) for one in sentences(block.text))


def _is_descriptive(sentence: Sighting) -> bool:
    is_whole = len(sentence.text.split()) >= _FEWEST_WORDS and sentence.text.rstrip().endswith(".")
    return is_whole and sentence.place.line <= _OPENING_LINES


def _place(path: str, text: str, offset: int) -> Place:
    return Place(path, text.count("\n", 0, offset) + 1)
