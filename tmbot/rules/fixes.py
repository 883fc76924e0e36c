"""Applying the fixes that findings carry. Only the bytes that a fix names are changed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from tmbot.base.finding import Edit, Finding
from tmbot.base.place import Place
from tmbot.base.text import encoding_of
from tmbot.base.tree import EditedTree, Tree
from tmbot.model.reading import read_model
from tmbot.rules.validation import Severities, validate

_MOST_PASSES = 6  # one fix can call for another: a new count changes the prose, and so its hash
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)
_AS_READ = {"\r\n": "\n", "\r": "\n", "\u00a0": " ", "\u202f": " "}


def fix_model(tree: Tree, path: str, severities: Severities) -> tuple[dict[str, bytes], list[Finding]]:
    """The new content of each file that is edited, and the findings that this mends. Nothing is written."""
    edited: dict[str, bytes] = {}
    mended: dict[tuple[str, Place], Finding] = {}
    for _ in range(_MOST_PASSES):
        now = EditedTree(tree, edited) if edited else tree
        findings = validate(read_model(now, path), now, severities).findings
        if not (changed := _fixed_files(now, findings)):
            break
        edited |= changed
        for finding in findings:
            if finding.fix:
                mended.setdefault((finding.fingerprint, finding.place), finding)
    return edited, list(mended.values())


def apply_edits(raw: bytes, edits: Iterable[Edit]) -> bytes:
    """The file keeps its encoding and line ends. An edit that overlaps an earlier one is left out."""
    codec = encoding_of(raw)
    text = raw.decode(codec)
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = _LINE.findall(text)
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line))
    taken: set[int] = set()
    splices: list[tuple[int, int, str]] = []
    for edit in edits:
        if edit.old is None:
            return ("\ufeff" * text.startswith("\ufeff") + edit.new.replace("\n", newline)).encode(
                codec, "replace"
            )
        if edit.place.line <= len(lines):
            start, end = starts[edit.place.line - 1], starts[min(edit.place.end_line, len(lines))]
            splices += _splices(text, start, end, edit.old, edit.new, taken)
    pieces, position = [], 0
    for start, end, new in sorted(splices):
        pieces += [text[position:start], new.replace("\n", newline)]
        position = end
    return "".join([*pieces, text[position:]]).encode(codec, "replace")


def _splices(
    text: str, start: int, end: int, old: str, new: str, taken: set[int]
) -> Iterator[tuple[int, int, str]]:
    """`old` is as the rules read it, so it is looked for in that form and mapped back to the file's."""
    characters = list(_CHARACTER.finditer(text, start, end))
    as_read = "".join(_AS_READ.get(character[0], character[0]) for character in characters)
    offsets = [*(character.start() for character in characters), end]
    for found in re.finditer(re.escape(old), as_read):
        span = offsets[found.start() : found.end() + 1]
        if taken.isdisjoint(span[:-1]):
            taken.update(span[:-1])
            for kind, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
                if kind != "equal":
                    yield span[first], span[last], new[new_first:new_last]
            return


def _fixed_files(tree: Tree, findings: Iterable[Finding]) -> dict[str, bytes]:
    by_file = defaultdict(list)
    for finding in findings:
        for edit in finding.fix:
            by_file[edit.place.path].append(edit)
    contents = {path: tree.read(path) for path in by_file}
    fixed = {path: apply_edits(contents[path], edits) for path, edits in by_file.items()}
    return {path: content for path, content in fixed.items() if content != contents[path]}
