"""The files and lines that a model cites, in every spelling that people use.

They are read from the model's source, and not from its blocks: a fix needs to know the very characters, and
the model's earlier versions are searched in the same way without being parsed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from tmbot.base import paths
from tmbot.base.place import Place
from tmbot.model.threat_model import ThreatModel

_PASSAGE_BREAK = re.compile(r"\n(?=[ \t>]*+(?:\n|[-*+] |\d{1,3}[.)] |\||#{1,6} ))")
_TOKEN = re.compile(r"https?://[\w./@+%:~-]++|[\w./@+%$…-]++")
_RANGE = (
    r"(?P<range>L?(?P<first>\d{1,7}+)(?:C\d++)?(?:(?: ?[-–—] ?|\.\.| to | through )L?(?P<last>\d{1,7}+))?)"
)
_END = r"(?![\w%]|\.\d)"
_GAP = r"[\s>]{0,40}+"  # a line may wrap here, inside a block quote too
_SYMBOL = r"(?:(?:::?|#)(?!L\d)[A-Za-z_][\w.]{0,80}+(?:\(\))?)?"  # `a.c:parse`, line 12
_LINES_AFTER = re.compile(
    rf"(?:[`*]{{0,3}}:|: (?=[\d-]{{1,15}}`)|(?:\?plain=1)?#(?=L)|{_SYMBOL}[`*_]{{0,3}}(?:,|['’]s)?{_GAP}\(?"
    rf"(?:(?:at |on )?(?P<word>[Ll]ines?){_GAP}~?|(?=L\d))){_RANGE}{_END}"
)
_LINES_BEFORE = re.compile(rf"\b[Ll]ines?{_GAP}{_RANGE}{_GAP}(?:of|in){_GAP}[`*\[]{{0,3}}\Z")
_MORE_LINES = re.compile(
    rf"(?:{_GAP}\(`[^`]{{1,80}}`\))?(?:,?{_GAP}and|,){_GAP}{_RANGE}{_END}(?! [a-z]{{4}})"
)
_MORE_NUMBERS = re.compile(rf"(?:,|, (?=[\d, –-]{{1,80}}[`)])|`(?:,| and|/){_GAP}`:){_RANGE}{_END}")
_BRANCH_URL = re.compile(r"https?://[^/]+/[^/]+/[^/]+/(?:-/)?blob/(?:main|master|trunk|develop|HEAD)/")
_PINNED_LINK = re.compile(r"[`*]{0,3}\]\(https?://")
_BRACKETED_FOLDERS = re.compile(
    r"`([\w./@+()\[\]-]++)\Z"
)  # as web frameworks name routes: `app/[id]/page.tsx`
_HOST_SUFFIXES = frozenset(
    {"com", "dev", "edu", "example", "internal", "invalid", "io", "local", "net", "org"}
)
_WORD = re.compile(r"\w+")
_LOOK_BACK = 60


@dataclass(frozen=True)
class Citation:
    """One file, or one run of its lines. `lines 9-12, 40` is two citations."""

    path: str  # as written
    first: int  # 0 if the file is cited as a whole
    last: int
    place: Place  # in the model
    path_at: int  # offsets into the model's text
    lines_at: int = 0
    lines_text: str = ""  # as written: `12`, `12-14`, `L12-L14`
    linked: bool = False  # it is the target of a relative link
    remote: bool = False  # it ends the URL of a branch, which may be another repository's
    passage: str = ""  # the words of its paragraph, item or row, without the citations
    line: int = 0  # of the whole model, where `place` is that of its own file

    @property
    def lines(self) -> tuple[int, int]:
        return self.first, self.last

    @property
    def sought(self) -> str:
        """The path to resolve. A link counts from the model's folder, and a URL from the repository's top."""
        path = self.path.replace("%20", " ")
        if self.remote:
            return f"/{path}"
        return f"./{path}" if self.linked and not path.startswith(("/", "./", "../")) else path

    def __str__(self) -> str:
        return f"{self.path}:{line_range(self.first, self.last)}" if self.first else self.path


def line_range(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)


def citations_in(model: ThreatModel) -> list[Citation]:
    """What the model cites where a reader can see it, in order. A citation of a whole file has `first` 0."""
    hidden: dict[int, str] = {}
    for comment in model.document.comments:
        hidden |= dict.fromkeys(range(comment.line, comment.end_line + 1), comment.text)
    return [found for found in _placed(model) if found.path not in hidden.get(found.line, "")]


def _placed(model: ThreatModel) -> Iterator[Citation]:
    """Every citation in the model's text, those in comments too."""
    offset, line = 0, 0
    for passage in _PASSAGE_BREAK.split(model.text):
        for found in _in_passage(passage):
            at = line + found.place.line
            path_at, lines_at = offset + found.path_at, offset + found.lines_at
            yield replace(found, place=model.place(at), line=at, path_at=path_at, lines_at=lines_at)
        offset += len(passage) + 1
        line += passage.count("\n") + 1


def unplaced(text: str) -> list[Citation]:
    """The citations of an earlier version. Their places and offsets count from their own passages."""
    return [found for passage in _PASSAGE_BREAK.split(text) for found in _in_passage(passage)]


@lru_cache(maxsize=1 << 14)  # one version of a model shares nearly all of its passages with the next
def _in_passage(text: str) -> tuple[Citation, ...]:
    found = sorted(_scan(text), key=lambda citation: citation.lines_at or citation.path_at)
    if not found:
        return ()
    words = _words_around(text, found)
    citations, line, counted_to = [], 1, 0
    for citation in found:
        at = citation.lines_at or citation.path_at
        line, counted_to = line + text.count("\n", counted_to, at), at
        citations.append(replace(citation, place=Place("", line), passage=words))
    return tuple(citations)


def _scan(text: str) -> Iterator[Citation]:
    for word, at in _path_like(text):
        url = _BRANCH_URL.match(word)
        path, start = (word[url.end() :], at + url.end()) if url else (word, at)
        if "//" in path or not _could_be_file(path):
            continue
        linked = text.endswith(("](", "](<", "]: ", "link:", "xref:"), 0, start)
        whole = Citation(path, 0, 0, Place(""), start, linked=linked, remote=bool(url))
        ranges = list(_ranges(text, start, start + len(path)))
        if not ranges and _is_surely_file(path, quoted=text.endswith("`", 0, start) or linked):
            yield whole
        elif ranges and not _is_label_of_permalink(text, ranges[-1].end()):
            yield from (_with_lines(whole, match) for match in ranges if int(match["first"]))


def _path_like(text: str) -> Iterator[tuple[str, int]]:
    """Each word that may be a path, with its offset. The pieces of a glob or a template are none."""
    for token in _TOKEN.finditer(text):
        path, start = token[0].rstrip("."), token.start()
        if path.endswith("/") and text.startswith(("[", "(", "{", "<", "*"), token.end()):
            continue
        if path.startswith("/") and text.endswith(("]", ")", "}", ">", "*"), 0, start):
            if head := _BRACKETED_FOLDERS.search(text, max(start - _LOOK_BACK, 0), start):
                yield head[1] + path, head.start(1)
        elif "." in path or "/" in path or path in paths.BUILD_FILES:
            yield path, start


def _ranges(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    closes_link = text.endswith("](", 0, start) and text.startswith(")", end)
    if match := _LINES_AFTER.match(text, end + closes_link):
        more = _MORE_LINES if (match["word"] or "").endswith("s") else _MORE_NUMBERS
        while match:
            yield match
            match = more.match(text, match.end())
    elif match := _LINES_BEFORE.search(text, max(start - _LOOK_BACK, 0), start):
        yield match


def _with_lines(whole: Citation, match: re.Match[str]) -> Citation:
    first, last = int(match["first"]), int(match["last"] or 0)
    text = match["range"] if last >= first else match.string[match.start("range") : match.end("first")]
    return replace(whole, first=first, last=max(first, last), lines_at=match.start("range"), lines_text=text)


def _is_label_of_permalink(text: str, end: int) -> bool:
    """In `[a.c:12](URL)` the line is that of the commit in the URL, which never moves."""
    link = _PINNED_LINK.match(text, end)
    return bool(link and not _BRANCH_URL.match(text, text.index("(", end) + 1))


def _could_be_file(path: str) -> bool:
    suffix = paths.suffix_of(path)
    if suffix in _HOST_SUFFIXES or not any(map(str.isalpha, path)):
        return False
    return suffix[:1].isalpha() or "/" in path or path in paths.BUILD_FILES or path.startswith(".")


def _is_surely_file(path: str, *, quoted: bool) -> bool:
    """Without a line, most words with a dot or a slash in them are not paths."""
    if path in paths.BUILD_FILES and not paths.suffix_of(path):
        return quoted
    return paths.is_file_name(path) or (quoted and "/" in path.lstrip("/"))


def _words_around(text: str, found: list[Citation]) -> str:
    """The same however the passage is wrapped, and whatever its citations say."""
    spans = {(citation.path_at, len(citation.path)) for citation in found}
    spans |= {(citation.lines_at, len(citation.lines_text)) for citation in found}
    pieces, position = [], 0
    for start, length in sorted(spans):
        pieces.append(text[position:start])
        position = max(position, start + length)
    return " ".join(_WORD.findall(" ".join([*pieces, text[position:]])))
