"""Holding each `(documented, FILE, "words")` to its file. Words that are not there vouch for nothing."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from tmbot.base import paths
from tmbot.base.text import decode_source
from tmbot.base.tree import Tree
from tmbot.model.claim import Claim, Misquote
from tmbot.model.tags import without_tags
from tmbot.model.threat_model import Tag, ThreatModel
from tmbot.model.vocabulary import Basis

_PIECE = re.compile(r'["“](?P<quote>[^"“”]+)["”]|`(?P<code>[^`]*)`|(?P<end>;|\w+://\S+)|(?P<word>[\w./@+-]+)')
_GAP = r"…|\.(?: ?\.){2,}|\[[^\]]*\]"  # words that are left out, or an editor's own
_WORD = r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+"
_MARKUP = r"\]\([^()\s]*\)|\]\[[^\][]*\]|</?[A-Za-z][^<>]*>|&\w+;|:\w+:(?=`)|\{@\w+|\\[nt]"
_LINE = attrgetter("line")


class _Credit(NamedTuple):
    """A file that a tag names, and what it quotes from it."""

    name: str
    files: Sequence[str]  # any of which may be meant
    quotes: list[str]


def with_misquotes(model: ThreatModel, tree: Tree) -> ThreatModel:
    """The model, with each quotation that its file lacks noted on its tag, and on the claims under that."""
    details = {tag.provenance.detail for tag in model.tags if tag.provenance.basis is Basis.DOCUMENTED}
    resolver = paths.Resolver(tree.paths, model.path)
    misquotes = _misquotes(model, tree, {detail: list(_credits(detail, resolver)) for detail in details})
    if not misquotes:
        return model
    tags = tuple(
        Tag(tag.provenance._replace(misquotes=misquotes.get(tag.provenance.detail, ())), tag.line)
        for tag in model.tags
    )
    passages = tuple(_marked(model, sorted(tags, key=_LINE)))
    return model._replace(
        tags=tags, passages=passages, claims=tuple(one for one in passages if not one.aside)
    )


def _credits(detail: str, resolver: paths.Resolver) -> Iterator[_Credit]:
    """Words are credited to the file before them, unless a semicolon or a link has begun another source."""
    credit = None
    for piece in _PIECE.finditer(detail):
        name = re.split("[:#]", piece["code"] or piece["word"] or "")[0].rstrip(".")
        if piece["end"]:
            credit = None
        elif piece["quote"] and credit:
            credit.quotes.append(piece["quote"])
        elif (files := _files_named(name, resolver)) or paths.is_file_name(name):
            yield (credit := _Credit(name, files, []))


def _files_named(name: str, resolver: paths.Resolver) -> list[str]:
    if name.isupper() and name.isalpha():  # such as README, which is named without its suffix
        spellings = [name, *(f"{name}.{suffix}" for suffix in sorted(paths.PROSE_SUFFIXES))]
        return [file for spelling in spellings for file in resolver.candidates(spelling)]
    return resolver.candidates(name) if "." in name or "/" in name or name in paths.BUILD_FILES else []


def _misquotes(
    model: ThreatModel, tree: Tree, credits_of: Mapping[str, Sequence[_Credit]]
) -> dict[str, tuple[Misquote, ...]]:
    everything = [credit for some in credits_of.values() for credit in some]
    quoted = sorted({file for credit in everything if credit.quotes for file in credit.files})
    texts = {path: _searchable(raw, is_model=path in model.paths) for path, raw in tree.read_many(quoted)}
    is_at_home = _is_at_home(tree, everything)

    def can_tell(credit: _Credit) -> bool:
        is_beside = posixpath.dirname(model.path) in map(posixpath.dirname, credit.files)
        return (is_at_home or is_beside) and all(file in texts for file in credit.files)

    found = {
        detail: tuple(
            Misquote(quote, credit.name, file_exists=bool(credit.files))
            for credit in filter(can_tell, some)
            for quote in credit.quotes
            if not any(_says(text, quote) for file in credit.files for text in texts[file])
        )
        for detail, some in credits_of.items()
    }
    return {detail: misquotes for detail, misquotes in found.items() if misquotes}


def _is_at_home(tree: Tree, named: Sequence[_Credit]) -> bool:
    """Away from its project a model's files are missing, and a README that is there is another's."""
    is_here = {credit.name: bool(credit.files) for credit in named}
    return 2 * sum(is_here.values()) >= len(is_here) and any(map(paths.is_source, tree.paths))


def _searchable(raw: bytes, *, is_model: bool) -> tuple[str, str]:
    """As it is written, and as it is shown. A tag is no evidence for itself."""
    text = decode_source(raw)
    text = without_tags(text) if is_model else text
    return _words(text), _words(re.sub(_MARKUP, " ", text))


def _words(text: str) -> str:
    """Case, wrapping, punctuation and the marks of a comment are forgiven. Half a word is not."""
    return f" {' '.join(re.findall(_WORD, text.casefold()))} "


def _says(text: str, quote: str) -> bool:
    if _words(quote) in text:
        return True
    end = 0
    for piece in filter(str.strip, map(_words, re.split(_GAP, quote))):
        if (start := text.find(piece, end)) < 0:
            return False
        end = start + len(piece) - 1
    return True


def _marked(model: ThreatModel, tags: Sequence[Tag]) -> Iterator[Claim]:
    """A claim keeps only the weakest of its tags, so all those of the passage that gave it one count."""

    def within(lines: range) -> Sequence[Tag]:
        return tags[bisect_left(tags, lines.start, key=_LINE) : bisect_left(tags, lines.stop, key=_LINE)]

    def of_lead_in(detail: str, line: int) -> Sequence[Tag]:
        earlier = (tags[index] for index in reversed(range(bisect_left(tags, line, key=_LINE))))
        if not (tag := next((tag for tag in earlier if tag.provenance.detail == detail), None)):
            return ()
        block = model.document.blocks[bisect_right(model.document.blocks, tag.line, key=_LINE) - 1]
        return within(range(block.line, block.end_line + 1))

    for passage in model.passages:
        if provenance := passage.provenance:
            lines = model.lines_of(passage.place)
            vouching = within(lines) or of_lead_in(provenance.detail, lines.start)
            misquotes = tuple(misquote for tag in vouching for misquote in tag.provenance.misquotes)
            passage = passage._replace(provenance=provenance._replace(misquotes=misquotes))
        yield passage
