"""The classes and functions that a passage names, and their text in a source file of any usual language.

No language is parsed. A definition is known by the shape of its first line, and ends with its indentation.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_LINE = 300  # a longer one is minified or generated
_SPAN = re.compile(r"`([^`]++)`")
_QUALIFIED = re.compile(r"(?:(\w++)(?:\.|::|->|#))*+([A-Za-z_]\w{2,}+)(\()?", re.ASCII)
_IN_PROSE = re.compile(r"\b(?:[A-Z][a-z\d]++){2,}+\b|\b\w{3,}+\(\)", re.ASCII)
_KEYWORD = r"\b(?:class|def|enum|fn|fun|func|function|interface|module|object|record|struct|trait|type)"
_STATEMENT = r"(?:return|new|throw|await|else|case|yield|raise|assert|if|elif|while|not|with|go|defer)\b"
# At the depth of a definition, and yet inside it: a brace or a signature's end, a directive, a label.
_GOES_ON = re.compile(r"[{)#]|where\b|\w+:$|$")


class Symbol(NamedTuple):
    name: str
    owner: str = ""  # the class or module that it is written with

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


def symbols_in(text: str) -> set[Symbol]:
    """A plain lower-case word is left out, since it is as likely a setting or a value."""
    written = (*_SPAN.findall(text), *_IN_PROSE.findall(_SPAN.sub(" ", text)))
    return {
        Symbol(found[2], found[1] or "")
        for each in written
        if (found := _QUALIFIED.match(each)) and (found[3] or found.end() == len(each))
        if found[1] or found[3] or not found[2].islower() or "_" in found[2]
    }


def definitions_of(symbol: Symbol, path: str, source: str) -> list[list[str]]:
    """The words of each, so that neither a move nor new indentation is an edit."""
    if symbol.name not in source or symbol.owner.casefold() not in f"{path} {source}".casefold():
        return []
    name = re.escape(symbol.name)
    opens = re.compile(
        rf"[\w ()]*{_KEYWORD} +(?:\([^()]*\) *)?(?:self\.)?{name}\b(?!.*;$)"  # def name
        rf"|(?!{_STATEMENT})\w[\w<>\[\],.?*&: ]*[ *&:]{name} *\((?!.*;$)"  # int name(
        rf"|{name} *\([^()]*\)(?::[^=]*)? *\{{$"  # name(a) {
        rf"|(?:export )?(?:const|let|var) {name} *= *(?:async )?(?:function|\()"
    )
    lines = source.split("\n")
    return [
        [word for part in _body(lines, index) for word in part.split()]
        for index, line in enumerate(lines)
        if symbol.name in line and len(line) < _LONGEST_LINE
        if opens.match(line.strip()) or (re.match(rf"{name} *\(", line) and _has_brace(lines, index))
    ]


def _has_brace(lines: list[str], start: int) -> bool:
    """As C is often laid out: the type on the line above, and the brace on one below."""
    return any(line.startswith("{") for line in _body(lines, start))


def _body(lines: list[str], start: int) -> Iterator[str]:
    depth = _depth(lines[start])
    yield lines[start]
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if _depth(line) <= depth and not _GOES_ON.match(line.strip()):
            return
        yield line


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
