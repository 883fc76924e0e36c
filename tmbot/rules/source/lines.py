"""Rules on cited lines: that they exist, and are still the lines that were cited. And their fixes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base import paths
from tmbot.base.finding import Edit, Severity
from tmbot.base.place import Place
from tmbot.base.text import counted, shorten
from tmbot.model.rule import ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.model.vocabulary import Dialect
from tmbot.rules.source.facts import Facts

if TYPE_CHECKING:
    from tmbot.rules.source.citations import Citation
    from tmbot.rules.source.git_history import LinesNow

_NOT_CODE = ("#endif", "#else", "{", "}", "};")
_C_COMMENTS = frozenset({"c", "cc", "cpp", "cs", "cxx", "go", "h", "hpp", "java", "js", "kt", "rs", "ts"})
# Not every literal is known, so a `/*` that hangs on to a word, as in a glob or a pattern, opens nothing.
_COMMENT_OR_STRING = (
    r"//[^\n]*+|(?<![^\s;,(){}])/\*.*?(?:\*/|\Z)"
    r"""|"(?:\\.|[^"\\\n])*+"?|(?<![\w&<\\])'(?:\\.|[^'\\\n])*+'|`[^`]*+`?"""
)


class _Rewrite(NamedTuple):
    """Characters of the model's text, by offset, and what takes their place. A fix touches no others."""

    at: int
    old: str
    new: str


@rule(
    "DRIFT.citation-moved",
    ALWAYS_WARNING,
    summary="Cited lines are where they were when the citation was written.",
    why="""The code is unchanged, but the citation now points at something else. A triager who checks the
        claim reads the wrong lines.""",
    remedy="Run `tmbot check --fix`, or correct the citation.",
    fixable=True,
)
def citation_moved(facts: Facts) -> Iterator[Problem]:
    fates = facts.history.fates
    moved = {
        one: fate for one, fate in fates.items() if fate.trace.intact and _is_elsewhere(facts, one, fate)
    }
    # Citations can share a path. A new path would make them all new, so it waits until all can be mended.
    doubtful = {one.path_at for one, fate in fates.items() if not (fate.trace.intact and fate.trace.certain)}
    rewrites = {one: _rewrites(facts, one, fate, doubtful) for one, fate in moved.items()}
    edits = _edits_for(facts, (rewrite for some in rewrites.values() for rewrite in some))
    for citation, fate in _once_a_line(moved):
        now = _place_now(fate)
        fix = tuple(dict.fromkeys(edits[rewrite] for rewrite in rewrites[citation]))
        where = _lines(now) if fate.file.path_now == fate.file.path else f"{_lines(now)} of `{now.path}`"
        yield Problem(
            citation.place,
            f"`{citation}` has moved to {where} since it was cited in commit {fate.commit[:10]}.",
            subject=str(citation),
            remedy="" if fix else "Check that this is the code that was meant, and correct the citation.",
            related=(now,),
            fix=fix,
        )


@rule(
    "DRIFT.citation-changed",
    ALWAYS_WARNING,
    summary="Cited lines read as they did when the citation was written.",
    why="The claim rests on code that has since been edited or removed, so it may no longer be true.",
    remedy="""Check the claim against the code as it is now. Then correct the citation, or reword or re-date
        the claim to record that you have looked.""",
)
def citation_changed(facts: Facts) -> Iterator[Problem]:
    changed = {citation: fate for citation, fate in facts.history.fates.items() if not fate.trace.intact}
    for citation, fate in _once_a_line(changed):
        now = _place_now(fate)
        ending = (
            f"What took its place is at {_lines(now)}." if fate.trace.lines else "Nothing like it is left."
        )
        yield Problem(
            citation.place,
            f"`{citation}` has changed since it was cited in commit {fate.commit[:10]}, "
            f"when it had `{shorten(fate.trace.was, 80)}`. {ending}",
            subject=str(citation),
            related=(now,) if fate.trace.lines else (),
        )


@rule(
    "DRIFT.line-gone",
    dict.fromkeys((Dialect.RUBRIC, Dialect.FREE_FORM), Severity.WARNING),  # CITE.resolves covers the spec
    summary="A cited line is within its file.",
    why="Nobody can check a claim against a line that is not there.",
    remedy="Cite the line where the code is now.",
)
def line_gone(facts: Facts) -> Iterator[Problem]:
    files = facts.source_lines(map(facts.path_of, facts.line_citations))
    for citation in facts.line_citations:
        listing = files.get(facts.path_of(citation) or "")
        explained = citation.remote or citation in facts.history.fates or citation in facts.history.lost
        if listing and citation.last > len(listing.all_lines) and not explained:
            yield Problem(citation.place, _past_the_end(citation, len(listing.all_lines)), str(citation))


@rule(
    "CITE.resolves",
    SPEC_ERROR,
    summary="Each `file:line` names one file, and code in it.",
    why="A citation that leads nowhere, or to a blank line or a comment, is no evidence for its claim.",
    remedy="Cite the line of code that enforces the claim, with enough of its path to name one file.",
)
def resolves(facts: Facts) -> Iterator[Problem]:
    citations = [one for one in facts.line_citations if not one.remote and one.line not in facts.code_lines]
    files = facts.source_lines(map(facts.path_of, citations))
    code = {path: _without_comments(path, listing.text).split("\n") for path, listing in files.items()}
    for citation in citations:
        path = facts.path_of(citation)
        if path in files:
            length = len(files[path].all_lines)
            if citation.last > length:
                yield Problem(citation.place, _past_the_end(citation, length), str(citation))
            elif all(
                line.strip() in ("", *_NOT_CODE) for line in code[path][citation.first - 1 : citation.last]
            ):
                message = f"`{citation}` is a blank line, a comment or a lone bracket, and not code."
                yield Problem(citation.place, message, str(citation), related=(Place(path, *citation.lines),))
        elif not path and (namesakes := facts.resolver.candidates(citation.sought)):
            message = (
                f"`{citation}` could be `{namesakes[0]}` or {counted(len(namesakes) - 1, 'other file')}."
            )
            yield Problem(citation.place, message, str(citation))
        elif paths.is_code(citation.path) and (
            facts.is_missing(citation) or not facts.resolver.readings(citation.sought)
        ):
            yield Problem(citation.place, f"`{citation}` names no file in the repository.", str(citation))


def _is_elsewhere(facts: Facts, citation: "Citation", fate: "LinesNow") -> bool:
    return fate.trace.lines != citation.lines or _needs_new_path(facts, citation, fate)


def _needs_new_path(facts: Facts, citation: "Citation", fate: "LinesNow") -> bool:
    return fate.file.path_now != fate.file.path and fate.file.path_now != facts.path_of(citation)


def _rewrites(facts: Facts, citation: "Citation", fate: "LinesNow", doubtful: set[int]) -> list[_Rewrite]:
    now = _place_now(fate)
    numbers = [_renumbered(citation, now.line, now.end_line)] if fate.trace.certain else []
    if not _needs_new_path(facts, citation, fate):
        return numbers
    can_be_cited = re.fullmatch(r"[\w./@+-]+", now.path) and citation.path_at not in doubtful
    return [_redirected(facts, citation, now.path), *numbers] if can_be_cited else []


def _once_a_line(fates: "dict[Citation, LinesNow]") -> "Iterator[tuple[Citation, LinesNow]]":
    """A link and its label cite the same lines twice."""
    seen = set()
    for citation, fate in fates.items():
        if (key := (citation.place, fate.file.path, citation.lines)) not in seen:
            seen.add(key)
            yield citation, fate


def _place_now(fate: "LinesNow") -> Place:
    return Place(fate.file.path_now or fate.file.path, *(fate.trace.lines or ()))


def _lines(place: Place) -> str:
    return f"lines {place.line}-{place.end_line}" if place.end_line > place.line else f"line {place.line}"


def _past_the_end(citation: "Citation", length: int) -> str:
    return f"`{citation}` is past the end of the file, which has {counted(length, 'line')}."


def _without_comments(path: str, text: str) -> str:
    """The same lines, with comments blanked. Strings are matched only so that `/*` in one opens nothing."""
    if paths.suffix_of(path) not in _C_COMMENTS:
        return text
    return re.sub(
        _COMMENT_OR_STRING,
        lambda found: "\n" * found[0].count("\n") if found[0].startswith("/") else found[0],
        text,
        flags=re.DOTALL,
    )


def _renumbered(citation: "Citation", first: int, last: int) -> _Rewrite:
    """In the citation's own spelling: its dash, and its `L`."""
    numbers = iter((first, last))
    new = re.sub(r"(?<![C\d])\d+", lambda _: str(next(numbers)), citation.lines_text)
    return _Rewrite(citation.lines_at, citation.lines_text, new)


def _redirected(facts: Facts, citation: "Citation", path: str) -> _Rewrite:
    """As short as it was written, if that is enough to find the file."""
    if citation.sought.startswith(("./", "../")):
        new = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(facts.model.path)}")
        new = f"./{new}" if citation.path.startswith("./") and not new.startswith("../") else new
    elif "/" not in citation.sought and facts.resolver.candidates(paths.name_of(path)) == [path]:
        new = paths.name_of(path)
    else:
        new = f"/{path}" if citation.path.startswith("/") else path
    return _Rewrite(citation.path_at, citation.path, new)


def _edits_for(facts: Facts, rewrites: Iterable[_Rewrite]) -> dict[_Rewrite, Edit]:
    """One edit for each line, shared by its rewrites, since one's new number may be the next one's old."""
    text = facts.model.text
    by_line: dict[int, list[_Rewrite]] = defaultdict(list)
    line, counted_to = 1, 0
    for rewrite in sorted(set(rewrites)):
        line, counted_to = line + text.count("\n", counted_to, rewrite.at), rewrite.at
        by_line[line].append(rewrite)
    edits: dict[_Rewrite, Edit] = {}
    for line, together in by_line.items():
        position = text.rfind("\n", 0, together[0].at) + 1
        old = facts.model.lines[line - 1]
        end, pieces = position + len(old), []
        for rewrite in together:
            pieces += [text[position : rewrite.at], rewrite.new]
            position = rewrite.at + len(rewrite.old)
        edits |= dict.fromkeys(
            together, Edit(facts.model.place(line), old, "".join(pieces) + text[position:end])
        )
    return edits
