"""Putting included files in their place, as AsciiDoc, reStructuredText and site generators do."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.tree import Tree
from tmbot.model.document import Origin, Unfollowed

_MOST_INCLUDES = 200
_ASCIIDOC = r"include::(?P<target>[^\s\[][^\[]*)\[(?P<options>.*)\]\s*$"
_RST = r"(?P<indent> *)\.\. +include:: +(?P<target>[^\s<].*?)\s*$"  # `<name>` only defines characters
_MARKDOWN = (
    r"(?P<indent> *)(?:\{\{#include|\{%-? include(?:_relative|-markdown)?|--8<--|```\{include\}) +"
    r"[\"']?(?P<target>[^\s\"'{}%]+)[\"']?(?P<options>.*?)(?:\}\}|-?%\})?\s*$"
)
_RST_OPTION = r" +:([\w-]+):(.*)"
_ATTRIBUTE = r":([\w-]+): +(\S.*)"
_VERBATIM = r"(?:([-./+])\1{3,}(?=\s*$)|`{3,}|~{3,})"
_SELECTING = frozenset({"lines", "tag", "tags", "start-line", "end-line", "start-after", "end-before"})
_HARMLESS = frozenset({"leveloffset", "opts", "encoding", "indent", "tab-width"})

_Lines = list[tuple[int, str]]  # each with its number in its file


class Expanded(NamedTuple):
    text: str
    origins: tuple[Origin, ...]
    unfollowed: tuple[Unfollowed, ...] = ()


class _Include(NamedTuple):
    target: str
    options: dict[str, str]
    indent: str
    length: int  # in lines


def expand(tree: Tree, path: str, text: str, markup: str) -> Expanded:
    """An include that cannot be followed stays as it is written. `markup` is as `markup_of` names it."""
    if text.count("\n") > limits.MODEL_LINES or ("include" not in text and "8<" not in text):
        return Expanded(text, (Origin(1, path),))
    expander = _Expander(tree, markup)
    expander.add((path,), list(enumerate(text.split("\n"), 1)))
    return Expanded("\n".join(expander.lines), tuple(expander.origins), tuple(expander.unfollowed))


class _Expander:
    def __init__(self, tree: Tree, markup: str) -> None:
        self.lines: list[str] = []
        self.origins: list[Origin] = []
        self.unfollowed: list[Unfollowed] = []
        self._tree = tree
        self._markup = markup
        self._attributes: dict[str, str] = {}
        self._includes = 0
        self._fence = ""  # that opened the code or comment which the last line is in

    def add(self, chain: tuple[str, ...], lines: _Lines, indent: str = "", deeper: int = 0) -> None:
        """`chain` is the file of these lines, after those that include it."""
        resume = 0
        for index, (number, line) in enumerate(lines):
            if index < resume:
                continue
            include = None if self._fence else self._include_at(lines, index)
            if include and self._follow(chain, number, include, indent, deeper):
                resume = index + include.length
                continue
            if self._markup == "asciidoc" and not self._fence:
                self._attributes |= dict(re.findall(f"^{_ATTRIBUTE}", line))
                if deeper and (heading := re.match(r"(=+) ", line)):
                    line = "=" * min(max(len(heading[1]) + deeper, 1), 6) + line[heading.end(1) :]
            self._note_fence(line)
            self._append(chain[-1], number, indent + line)

    def _follow(
        self, chain: tuple[str, ...], number: int, include: _Include, indent: str, deeper: int
    ) -> bool:
        if include.options.keys() & {"literal", "code"}:
            return False  # a sample, and no part of the prose
        self._includes += 1
        try:
            if self._includes > _MOST_INCLUDES:
                raise InputError(f"the model has more than {_MOST_INCLUDES} includes")
            path = self._locate(include.target, chain)
            lines = _selected(self._tree.read_text(path).removesuffix("\n").split("\n"), include.options)
        except InputError as error:
            self.unfollowed.append(Unfollowed(include.target, len(self.lines) + 1, error.problem))
            return False
        if len(self.lines) + len(lines) > limits.MODEL_LINES:
            problem = f"with its includes, the model is longer than the limit of {limits.MODEL_LINES:,} lines"
            raise InputError(problem, place=Place(chain[-1], number), remedy="Split the model.")
        offset = include.options.get("leveloffset", "")
        deeper += int(offset) if re.fullmatch(r"[+-]?\d", offset) else 0
        self.add((*chain, path), lines, indent + include.indent, deeper)
        return True

    def _include_at(self, lines: _Lines, index: int) -> _Include | None:
        line = lines[index][1]
        if "include" not in line and "8<" not in line:
            return None
        if self._markup == "asciidoc":
            if not (found := re.match(_ASCIIDOC, line)):
                return None
            pairs = re.findall(r"([\w-]+)=(\"[^\"]*\"|[^,]*)", found["options"])
            return _Include(found["target"], {name: value.strip('"') for name, value in pairs}, "", 1)
        if not (found := re.match(_RST if self._markup == "rst" else _MARKDOWN, line)):
            return None
        options, end = {}, index + 1
        is_fenced = line.lstrip().startswith("```")
        if is_fenced or self._markup == "rst":
            while end < len(lines) and (option := re.match(_RST_OPTION, " " * is_fenced + lines[end][1])):
                options[option[1]] = option[2].strip()
                end += 1
            end += is_fenced and end < len(lines) and lines[end][1].strip() == "```"
        elif rest := found["options"].strip():
            options[rest] = ""
        return _Include(found["target"], options, found["indent"], end - index)

    def _locate(self, target: str, chain: Sequence[str]) -> str:
        target = re.sub(r"\{([\w-]+)\}", lambda name: self._attributes.get(name[1], name[0]), target)
        if "://" in target:
            raise InputError("it is outside the repository")
        path = next(filter(self._tree.is_file, _places_of(target, chain)), None)
        if path is None:
            raise InputError("there is no such file in the repository")
        if path in chain:
            raise InputError("it includes itself")
        return path

    def _note_fence(self, line: str) -> None:
        if self._markup == "rst" or not (fence := re.match(_VERBATIM, line.lstrip())):
            return
        if self._fence:
            self._fence = "" if line.strip().startswith(self._fence) else self._fence
        elif self._markup == "asciidoc" or fence[0][0] in "`~":
            self._fence = fence[0]

    def _append(self, path: str, number: int, line: str) -> None:
        self.lines.append(line)
        last = self.origins[-1] if self.origins else None
        if not last or (last.path, last.file_line - last.line) != (path, number - len(self.lines)):
            self.origins.append(Origin(len(self.lines), path, number))


def _places_of(target: str, chain: Sequence[str]) -> Iterator[str]:
    """Beside the including file, or else from the root of its site, which can be any folder above."""
    folder = posixpath.dirname(chain[-1])
    target = target.replace("{docdir}/", "")
    if not target.startswith("/"):
        yield posixpath.normpath(posixpath.join(folder, target))
    target = re.sub(r"^(partial|page|example)\$/?", r"\1s/", target).lstrip("/")  # Antora's families
    while True:
        yield posixpath.normpath(posixpath.join(folder, target))
        if not folder:
            return
        folder = posixpath.dirname(folder)


def _selected(texts: Sequence[str], options: dict[str, str]) -> _Lines:
    """Reading more than a page shows could close a report on words that nobody sees."""
    if unknown := sorted(options.keys() - _SELECTING - _HARMLESS):
        raise InputError(f"tmbot does not know its option `{unknown[0]}`")
    lines = list(enumerate(texts, 1))
    try:
        if ranges := options.get("lines"):
            lines = [lines[index] for part in re.split("[;,]", ranges) for index in _range(part, len(lines))]
        start, end = (int(options[name]) if name in options else None for name in ("start-line", "end-line"))
    except ValueError as error:
        raise InputError("its range of lines is not a number") from error
    lines = lines[start:end]
    if mark := options.get("start-after"):
        lines = lines[_index_of(mark, lines) + 1 :]
    if mark := options.get("end-before"):
        lines = lines[: _index_of(mark, lines)]
    if tags := options.get("tag") or options.get("tags"):
        spans = [
            (_index_of(f"tag::{tag}[]", lines), _index_of(f"end::{tag}[]", lines))
            for tag in re.split("[;,]", tags)
        ]
        lines = [
            line for index, line in enumerate(lines) if any(first < index < last for first, last in spans)
        ]
    return lines


def _range(written: str, count: int) -> range:
    first, dots, last = written.strip().partition("..")
    end = int(first) if not dots else count if last in ("", "-1") else int(last)
    return range(max(int(first), 1) - 1, min(end, count))


def _index_of(mark: str, lines: _Lines) -> int:
    for index, (_, line) in enumerate(lines):
        if mark in line:
            return index
    raise InputError(f"it does not hold `{mark}`")
