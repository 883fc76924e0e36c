"""What ties a change of code to the model: the claims that name it, and the vulnerabilities fixed in it."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from tmbot.base.git import GitError
from tmbot.base.paths import CODE_SUFFIXES, Resolver, name_of, suffix_of
from tmbot.base.text import decode_source
from tmbot.base.tree import Revision
from tmbot.change.code import CodeChange
from tmbot.change.definitions import Symbol, definitions_of, symbols_in
from tmbot.history.dataset import PastReport
from tmbot.history.score import Result
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.effects import is_shipped
from tmbot.rules.source.citations import citations_in

# These change with every release, and so say nothing of any one claim.
_FRONT_PAGE = re.compile(r"(?:readme|change(?:s|log)|news|history|release[-_]?notes)\b", re.IGNORECASE)
_ADVISORY_ID = re.compile(r"\b([a-z][a-z\d]*-)[a-z\d]+(?:-[a-z\d]+)*", re.IGNORECASE)
_MOST_FILES_IN_A_FIX = 30  # a commit with more is a release or an import, whatever its message names
_LOG = ("-c", "log.showRoot=false", "log", "-z", "--format=%x01%H%n%B", "--name-only", "--no-renames")
_AS_DATA = ("--no-ext-diff", "--no-textconv", "--no-notes", "--no-relative")


class TouchedClaim(NamedTuple):
    claim: Claim
    paths: tuple[str, ...]  # the files that it cites and the change edits
    names: tuple[str, ...]  # likewise, its classes and functions


class TouchedFix(NamedTuple):
    past: PastReport
    paths: tuple[str, ...]  # the files that its fix changed and the change edits
    result: Result | None  # of its replay, if there was one


def touched_claims(code: CodeChange, model: ThreatModel) -> tuple[TouchedClaim, ...]:
    cited = _cited_files(code, model)
    sources = sorted(filter(_is_product, code.changed))
    was, now = (
        {path: decode_source(raw) for path, raw in tree.read_many(sources)} for tree in (code.base, code.head)
    )

    @cache
    def is_edited(symbol: Symbol) -> bool:
        """One that only moves to another file is not."""
        before, after = (
            sorted(body for path, text in side.items() for body in definitions_of(symbol, path, text))
            for side in (was, now)
        )
        return before != after

    touched = (
        TouchedClaim(
            claim,
            tuple(sorted(cited.get(claim, ()))),
            tuple(sorted(map(str, filter(is_edited, symbols_in(claim.text))))) if sources else (),
        )
        for claim in model.claims
    )
    return tuple(each for each in touched if each.paths or each.names)


def touched_fixes(
    code: CodeChange, vulnerabilities: Sequence[PastReport], results: Sequence[Result]
) -> tuple[TouchedFix, ...]:
    """The closest first: the one that has most of its fix in the changed files."""
    sources, revision = set(filter(_is_product, code.changed)), code.base.revision
    if not (sources and revision and vulnerabilities):
        return ()
    replayed = {result.past.id: result for result in results}
    fixed = _fixed_files(revision, vulnerabilities)
    touched = (
        TouchedFix(past, tuple(sorted(shared)), replayed.get(past.id))
        for past in sorted(vulnerabilities, key=lambda past: past.date, reverse=True)
        if (shared := fixed[past.id] & sources)
    )
    return tuple(sorted(touched, key=lambda each: -len(each.paths) / len(fixed[each.past.id])))


def _is_product(path: str) -> bool:
    return suffix_of(path) in CODE_SUFFIXES and is_shipped(path)


def _cited_files(code: CodeChange, model: ThreatModel) -> dict[Claim, set[str]]:
    own = {*model.paths, *(companion.path for companion in (model.sidecar, model.export) if companion)}
    changed = {
        path for path in code.changed - own if _is_product(path) or not _FRONT_PAGE.match(name_of(path))
    }
    if not changed:
        return {}
    resolver = Resolver(code.base.paths | code.head.paths, model.path)
    lines_of = model.document.lines_of
    by_line = {line: claim for claim in model.claims for line in lines_of(claim.place)}
    cited = defaultdict(set)
    for citation in citations_in(model):
        path, claim = resolver.resolve(citation.sought), by_line.get(lines_of(citation.place).start)
        if claim and path and path in changed:
            cited[claim].add(path)
    return cited


def _fixed_files(revision: Revision, vulnerabilities: Sequence[PastReport]) -> dict[str, set[str]]:
    """By id: the files of its fix commit, and of the base's commits whose message names it."""
    fixed: dict[str, set[str]] = defaultdict(set)
    if with_commit := [past for past in vulnerabilities if re.fullmatch("[0-9a-f]{7,64}", past.fix_commit)]:
        named = "".join(f"{past.fix_commit}\n" for past in with_commit).encode()
        options = ("--no-walk", "--ignore-missing", "--diff-merges=first-parent", "--stdin")
        for message, files in _commits(revision, options, named):
            for past in (past for past in with_commit if message.startswith(past.fix_commit)):
                fixed[past.id].update(files)
    by_name = {name: past.id for past in vulnerabilities for name in past.ids}
    if schemes := {found[1] for name in by_name if (found := _ADVISORY_ID.fullmatch(name))}:
        search = ("--no-merges", "-i", "-F", *(f"--grep={scheme}" for scheme in sorted(schemes)))
        for message, files in _commits(revision, (*search, revision.commit)):
            for found in _ADVISORY_ID.finditer(message.casefold()):
                if found[0] in by_name:
                    fixed[by_name[found[0]]].update(files)
    return fixed


def _commits(
    revision: Revision, options: Sequence[str], stdin: bytes = b""
) -> Iterator[tuple[str, Collection[str]]]:
    """Each one's id and message, and its source files. A clone that lacks the history has none."""
    with suppress(GitError):
        log = os.fsdecode(revision.git.run(*_LOG, *_AS_DATA, *options, stdin=stdin))
        for entry in log.split("\x01")[1:]:
            message, *paths = entry.split("\0")
            within = (path.lstrip("\n") for path in paths if path.lstrip("\n").startswith(revision.prefix))
            files = [path.removeprefix(revision.prefix) for path in within if _is_product(path)]
            if len(files) <= _MOST_FILES_IN_A_FIX:
                yield message, files
