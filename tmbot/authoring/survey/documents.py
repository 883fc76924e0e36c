"""What the project already says of itself: its README, security policy, manifests and build files."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tmbot.authoring.survey.facts import ProjectStatement, SecurityText, Sighting, is_plain
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.text import shorten
from tmbot.base.tree import Tree
from tmbot.model import markup
from tmbot.model.document import Block, BlockKind, Origin
from tmbot.model.outline import read_outline
from tmbot.model.prose import Prose
from tmbot.model.reading import interpret
from tmbot.model.tags import find_tags, hedge_in
from tmbot.model.vocabulary import Disposition
from tmbot.rules.source.manifests import runtime_dependencies
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_README = r"(?i)readme(?:\.(?:md|markdown|rst|adoc|txt))?"
_POLICY = r"(?i)(?:\.github/|docs?/)?security(?:\.(?:md|markdown|rst|adoc|txt))?"
_ON_SECURITY = "secur*, threat, vulnerab*, trust model, untrusted"
_REPORTING = r"(?i)\b(?:report|e-?mail|contact|disclos)"
_STANCE = (
    r"(?i)\bscope\b|\b(?:un|in)?safe\b|\b(?:un)?trusted\b|\bnot (?:be )?(?:an? |considered|treated|supported)"
    r"|\bguarantee|\bby design\b|\bsandbox|\battacker|\bdenial.of.service|\bresponsibility\b"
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
_LONGEST_DESCRIPTION = 240
_FEWEST_WORDS = 5
_OPENING_LINES = 25


def text_of(tree: Tree, path: str) -> str:
    """Nothing for a file that cannot be read: a survey goes on with the rest."""
    with suppress(InputError):
        return tree.read_text(path)
    return ""


def build_text(tree: Tree, path: str) -> str:
    """A manifest or a build file, without the comments of those that are searched as text."""
    text = text_of(tree, path)
    is_searched = posixpath.basename(path) in (*_NATIVE_BUILDS, *_SWITCHES, "Makefile.am")
    return re.sub(r"(?m)(?<!\S)(?:#|dnl ).*", "", text) if is_searched else text


def find_readme(paths: Sequence[str]) -> str:
    return next((path for path in paths if re.fullmatch(_README, path)), "")


def description_in(readme: str, text: str) -> Sighting | None:
    opening = next((one for one in _sentences(readme, text) if _is_descriptive(one)), None)
    return opening and Sighting(quotable(shorten(opening.text, _LONGEST_DESCRIPTION)), opening.place)


def security_text(tree: Tree, paths: Sequence[str]) -> SecurityText:
    """`paths` has the shallowest first."""
    policy = next((path for path in paths if re.fullmatch(_POLICY, path)), "")
    places: list[Place] = []
    reporting: list[Place] = []
    statements: list[ProjectStatement] = []
    for path in filter(None, (policy, find_readme(paths))):
        text = text_of(tree, path)
        with suppress(InputError):
            document = markup.parse(text, path)._replace(origins=(Origin(1, path),))
            sections = [document.blocks] if path == policy else _sections_on_security(document.blocks)
            places += (Place(path, one[0].line, one[-1].end_line) for one in sections if one)
            blocks = tuple(block for one in sections for block in one)
            said = sorted(blocks, key=lambda one: one.kind is not BlockKind.HEADING)
            reporting += (Place(path, one.line) for one in said if re.search(_REPORTING, one.text))
            tables = tuple(one for one in document.tables if set(one.rows) & set(blocks))
            document = document._replace(blocks=blocks, tables=tables)
            statements += _statements(Prose(path, b"", text, document, read_outline(document)))
    reporting += (Place(one.path, one.line) for one in places)
    return SecurityText(tuple(places), next(iter(reporting), None), tuple(statements))


def _sections_on_security(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    """The title is left out, since it may only be the project's name."""
    sections: list[Sequence[Block]] = []
    headings = [index for index, block in enumerate(blocks) if block.kind is BlockKind.HEADING]
    end = 1
    for start in headings:
        if start >= end and contains_phrase(blocks[start].text, _ON_SECURITY):
            later = (one for one in headings if one > start and blocks[one].level <= blocks[start].level)
            end = next(later, len(blocks))
            sections.append(blocks[start:end])
    return sections


def _statements(prose: Prose) -> Iterator[ProjectStatement]:
    """Its promises and exclusions, what shares a section with one, and what else seems to take a stand.

    An item comes with its lead-in.
    """
    listed = {one.line for one in prose.document.blocks if one.kind in (BlockKind.ITEM, BlockKind.ROW)}
    terms = {
        claim: claim.disposition if claim.closes or claim.disposition is Disposition.VALID else None
        for claim in interpret(prose).claims
    }
    sections = {claim.section for claim, term in terms.items() if term}
    for claim, term in terms.items():
        # A promise that tmbot cannot recognize mostly stands beside terms that it can.
        is_beside = claim.section in sections and not re.search(_REPORTING, claim.text)
        if term or is_beside or claim.duty or claim.unsure or re.search(_STANCE, claim.text):
            place = Place(prose.path, claim.place.line)
            lead = sentences(claim.context or claim.section)[-1:] if claim.place.line in listed else []
            yield ProjectStatement(quotable("".join(lead)).rstrip(".:"), quotable(claim.text), place, term)


def dependencies_in(tree: Tree, paths: Sequence[str]) -> tuple[Sighting, ...]:
    found: dict[str, Sighting] = {}
    for path in paths:
        text = build_text(tree, path)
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
        text = build_text(tree, path) if name in (*_SWITCHES, "Cargo.toml") else ""
        if name in _SWITCHES:
            matches = re.finditer(_SWITCHES[name], text)
        elif features := re.search(_CARGO_FEATURES, text):
            matches = re.compile(r"(?m)^(?!default\b)([\w-]++) ?=").finditer(text, *features.span())
        yield from (Sighting(one[1], _place(path, text, one.start(1))) for one in matches if is_plain(one[1]))


def quotable(text: str) -> str:
    """Someone else's words, without what could make a link, a tag, a comment or a cell of the draft."""
    text = re.sub(r"(?<!\S)(?=\S*(?:://|\w@|\bwww\.))\S++", "…", text)
    text = re.sub(r"""["“”]""", "'", text).replace("`", "")
    text = " ".join(re.sub(r"[^\w\s.,;:!?'’/%+=<>*$()—–…-]|:(?=\d)", " ", text).split())
    if find_tags(text) or hedge_in(text) or text.count("(") != text.count(")"):
        text = re.sub("[()]", "", text)
    return re.sub(r"[<>*]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _sentences(path: str, text: str) -> Iterator[Sighting]:
    for block in markup.parse(text, path).blocks if text else ():
        if block.kind is BlockKind.PARAGRAPH:
            yield from (Sighting(one, Place(path, block.line)) for one in sentences(block.text))


def _is_descriptive(sentence: Sighting) -> bool:
    is_whole = len(sentence.text.split()) >= _FEWEST_WORDS and sentence.text.rstrip().endswith(".")
    return is_whole and sentence.place.line <= _OPENING_LINES


def _place(path: str, text: str, offset: int) -> Place:
    return Place(path, text.count("\n", 0, offset) + 1)
