"""What the repository says of the files, functions and commits that reports name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tmbot.base.git import Git, GitError
from tmbot.base.paths import Resolver, is_code
from tmbot.base.text import decode_source, shorten
from tmbot.base.tree import Tree
from tmbot.change.definitions import Symbol, definitions_of, symbols_in
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.builtin.exclusion import Exclusion
from tmbot.triage.builtin.grounds import ExcludedPlace, ExcludedPrecondition
from tmbot.triage.builtin.lexicon import lexicon
from tmbot.triage.builtin.names import is_under, paths_in
from tmbot.triage.builtin.parsed_claim import ParsedClaim
from tmbot.triage.reading import Match, Report

_WORD = re.compile(r"\w+", re.ASCII)
_SNAKE_CASE = re.compile(r"(?<![\w./-])[A-Za-z][A-Za-z0-9]*+(?:_[A-Za-z0-9]++)++(?![/-]|\.\w)")
_LINKED_FILE = re.compile(r"/blob/[^/\s]+/([\w./-]+\w)")
_HASH = re.compile(r"((?i:commit|revision|rev|blob)s?\W{1,3})?\b(?=\d*[a-f])(?=[a-f]*\d)([0-9a-f]{7,40})\b")
_UNRELEASED = "unreleased code"


class NameInReport(NamedTuple):
    name: str
    kind: str  # `file` or `symbol`
    paths: tuple[str, ...] = ()  # empty if it was not found
    is_only_used: bool = False  # the paths mention it, and none is seen to define it


class Commit(NamedTuple):
    name: str
    is_found: bool = False
    is_released: bool | None = None  # None if this clone cannot tell
    first_release: str = ""


class ReportFacts(NamedTuple):
    names: tuple[NameInReport, ...] = ()
    commits: tuple[Commit, ...] = ()
    all_in: str = ""  # the kind of code that holds every one of the names, if there is one
    evidence: tuple[Match, ...] = ()  # for the claims that exclude such code. It closes nothing by itself.
    doubt: tuple[str, ...] = ()  # names that live in code which no claim excludes


def look_up(tree: Tree, model: ThreatModel, reports: Sequence[Report]) -> list[ReportFacts]:
    """The source is read once, for all the reports together."""
    resolver, exclusions = Resolver(tree.paths), _Exclusions(model)
    symbols = [_symbols_of(report.text) for report in reports]
    homes = _homes(tree, {symbol for named in symbols for symbol in named})
    hashes = [{name: bool(cue) or len(name) == 40 for cue, name in _HASH.findall(r.text)} for r in reports]
    commits = _commits(tree, {name for cited in hashes for name in cited})

    @cache
    def file_named(path: str) -> NameInReport:
        return NameInReport(path, "file", tuple(resolver.candidates(path) or _ending(path, tree)))

    facts = []
    for report, named, cited in zip(reports, symbols, hashes, strict=True):
        paths = dict.fromkeys(filter(is_code, (*paths_in(report.text), *_LINKED_FILE.findall(report.text))))
        found = (
            homes[symbol] for symbol, is_code_word in named.items() if is_code_word or homes[symbol].paths
        )
        shown = (commits[name] for name, is_commit in cited.items() if is_commit or commits[name].is_found)
        facts.append(exclusions.weigh((*map(file_named, paths), *found), tuple(shown)))
    return facts


class _Exclusions:
    """The code that a model's closing claims exclude."""

    def __init__(self, model: ThreatModel) -> None:
        self._places: dict[Claim, list[ExcludedPlace]] = defaultdict(list)
        self._unreleased: list[Claim] = []
        for claim in model.closing_claims:
            for ground in Exclusion.of(ParsedClaim.of(claim)).grounds:
                if isinstance(ground, ExcludedPlace):
                    self._places[claim].append(ground)
                elif isinstance(ground, ExcludedPrecondition) and ground.circumstance.name == _UNRELEASED:
                    self._unreleased.append(claim)
        self._claims_on = cache(self._excluding)

    def weigh(self, names: tuple[NameInReport, ...], commits: tuple[Commit, ...]) -> ReportFacts:
        """A name that was not found could be anywhere, so with one nothing is said of them all."""
        paths = sorted({path for named in names for path in named.paths})
        kinds: Iterable[str] = ()
        evidence = []
        if names and all(named.paths for named in names):
            kinds = [
                _usual_kind(path) or ("excluded code" if self._claims_on(path) else "") for path in paths
            ]
            if all(map(self._claims_on, paths)):
                why = f"In the repository, all that the report names is in {shorten(', '.join(paths), 160)}."
                claims = dict.fromkeys(claim for path in paths for claim in self._claims_on(path))
                evidence += [Match(claim, why) for claim in claims]
        if commits and all(commit.is_released is False for commit in commits):
            why = f"No release of this clone has commit {commits[0].name}."
            evidence += [Match(claim, why) for claim in dict.fromkeys(self._unreleased)]
        doubt = (named.name for named in names if named.paths and not any(map(self._claims_on, named.paths)))
        all_in = " or ".join(sorted(set(kinds))) if all(kinds) else ""
        return ReportFacts(names, commits, all_in, tuple(evidence), tuple(doubt) if self._places else ())

    def _excluding(self, path: str) -> list[Claim]:
        return [
            claim
            for claim, places in self._places.items()
            if any(
                place.holds(path) and not any(is_under(path, kept) for kept in place.excepted)
                for place in places
            )
        ]


@cache
def _usual_kind(path: str) -> str:
    kinds = lexicon().kinds_of_code
    return next((kind.name for kind in kinds if ExcludedPlace(kind=kind).holds(path)), "")


def _ending(cited: str, tree: Tree) -> list[str]:
    """A path of the reporter's own machine, as in a stack trace, or one side of a diff."""
    if not cited.startswith(("/", "../", "a/", "b/")):
        return []
    parts = cited.split("/")
    return [path for start in range(1, len(parts)) if (path := "/".join(parts[start:])) in tree.paths][:1]


def _symbols_of(text: str) -> dict[Symbol, bool]:
    """With whether it is written as code. `JavaScript` is worth showing only if the source defines it."""
    symbols = symbols_in(text)
    symbols |= set(map(Symbol, set(_SNAKE_CASE.findall(text)).difference(each.name for each in symbols)))
    return {
        symbol: bool(symbol.owner) or "_" in symbol.name or f"{symbol.name}(" in text or f"`{symbol}" in text
        for symbol in sorted(symbols)
        if not is_code(str(symbol))
    }


def _homes(tree: Tree, symbols: set[Symbol]) -> dict[Symbol, NameInReport]:
    wanted = {symbol.name for symbol in symbols}
    mentions: dict[str, dict[str, str]] = defaultdict(dict)
    for path, content in tree.read_many(sorted(filter(is_code, tree.paths)) if wanted else ()):
        source = decode_source(content)
        for name in wanted.intersection(_WORD.findall(source)):
            mentions[name][path] = source
    homes = {}
    for symbol in symbols:
        sources = mentions[symbol.name]
        defining = tuple(path for path, source in sources.items() if definitions_of(symbol, path, source))
        homes[symbol] = NameInReport(
            str(symbol), "symbol", defining or tuple(sources), bool(sources) and not defining
        )
    return homes


def _commits(tree: Tree, names: set[str]) -> dict[str, Commit]:
    commits = {name: Commit(name) for name in names}
    if names and tree.revision:
        try:
            commits |= {commit.name: commit for commit in _found(tree.revision.git, sorted(names))}
        except GitError:  # as in a partial clone: what it cannot show counts as not found
            return commits
    return commits


def _found(git: Git, names: Sequence[str]) -> Iterator[Commit]:
    """A release is a tag with a digit in its name."""
    kinds = git.run("cat-file", "--batch-check=%(objecttype)", stdin="\n".join(names).encode()).splitlines()
    tags = (
        "for-each-ref",
        "--count=1",
        "--sort=creatordate",
        "--format=%(refname:short)",
        "refs/tags/**/*[0-9]*",
    )
    can_tell = bool(git.text(*tags)) and not git.is_shallow()
    for name, kind in zip(names, kinds, strict=True):
        if kind == b"commit":
            release = git.text(*tags, f"--contains={name}")
            yield Commit(name, True, bool(release) if release or can_tell else None, release)
