"""Planting each mutant in a model, and seeing which rules notice."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tmbot.base.data import parse_yaml
from tmbot.base.finding import Finding
from tmbot.base.git import Git
from tmbot.base.outcome import Outcome
from tmbot.base.progress import Progress, silent
from tmbot.base.tree import EditedTree, GitTree, Tree
from tmbot.evaluation.mutation.case import Case, Files, NotApplicableError
from tmbot.evaluation.mutation.mutant import Mutant, Step
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.registry import all_rules
from tmbot.rules.validation import validate
from tmbot.sidecar import compat, read_sidecar, sidecar_of
from tmbot.sidecar.compat.edges import Edge, ModelledProject

Compare = Callable[[Tree, Tree, str], Sequence[Finding]]  # what is new from a base to a head, for that model

_BRANCH = "refs/heads/main"


class Fate(StrEnum):
    CAUGHT = "caught"  # by exactly its owners
    SURVIVED = "survived"  # an owner missed it
    SPILLED = "spilled"  # another rule fired too
    NOT_APPLICABLE = "not-applicable"


@dataclass(frozen=True)
class Trial:
    mutant: Mutant
    expected: frozenset[str] = frozenset()  # the owners that this model's dialect owes
    findings: tuple[Finding, ...] = ()  # beyond the baseline's
    case: Case | None = None
    sound: Case | None = None  # the same, without the defect
    skipped: str = ""  # why it does not apply

    @property
    def fired(self) -> frozenset[str]:
        return frozenset(finding.rule for finding in self.findings)

    @property
    def fate(self) -> Fate:
        if self.skipped:
            return Fate.NOT_APPLICABLE
        if self.expected - self.fired:
            return Fate.SURVIVED
        return Fate.SPILLED if self.fired - self.expected else Fate.CAUGHT


@dataclass(frozen=True)
class Mutation:
    model: ThreatModel
    trials: tuple[Trial, ...]

    def of(self, fate: Fate) -> list[Trial]:
        return [trial for trial in self.trials if trial.fate is fate]

    @property
    def proven_rules(self) -> list[str]:
        return sorted({rule for trial in self.of(Fate.CAUGHT) for rule in trial.expected})

    @property
    def outcome(self) -> Outcome:
        if self.of(Fate.SURVIVED) or self.of(Fate.SPILLED):
            return Outcome.FAIL
        return Outcome.PASS if self.of(Fate.CAUGHT) else Outcome.NOT_MEASURED


def mutate(
    model: ThreatModel, mutants: Sequence[Mutant], compare: Compare, progress: Progress = silent
) -> Mutation:
    # An owner that has gone from the registry is still expected, and so its mutant survives.
    excused = {rule.id for rule in all_rules().values() if model.dialect not in rule.severities}
    original = Case.of(model)

    @cache
    def baseline(scene: Step) -> tuple[Case, Sequence[Finding]]:
        case = scene(original)
        return case, findings_in(case, compare)

    def attempt(mutant: Mutant) -> Trial:
        if not (expected := frozenset(mutant.owners) - excused):
            raise NotApplicableError(f"a {model.dialect} model does not owe its rules")
        sound, known = baseline(mutant.scene)
        case = mutant.plant(sound)
        trial = Trial(mutant, expected, _beyond(known, findings_in(case, compare)), case, sound)
        # A rule that reports once, and already does, has nothing left to show.
        if (silent_owners := expected - trial.fired) and silent_owners <= {finding.rule for finding in known}:
            raise NotApplicableError(f"the model already fails {', '.join(sorted(silent_owners))}")
        return trial

    trials = []
    for mutant in mutants:
        try:
            trials.append(attempt(mutant))
        except NotApplicableError as reason:
            trials.append(Trial(mutant, skipped=str(reason)))
        progress("Planting defects", len(trials), len(mutants))
    return Mutation(model, tuple(trials))


def _beyond(known: Sequence[Finding], found: Sequence[Finding]) -> tuple[Finding, ...]:
    added = Counter(finding.identity for finding in found) - Counter(finding.identity for finding in known)
    return tuple(finding for finding in found if finding.identity in added)


def findings_in(case: Case, compare: Compare) -> Sequence[Finding]:
    """With the rules as they ship: a finding counts though the model suppresses it."""
    if case.dependency:
        return compat.check([_edge(case)])
    if case.base is not None:
        return compare(EditedTree(None, case.base), case.tree, case.path)
    with _tree_of(case) as tree:
        validation = validate(case.model, tree)
    return [*validation.findings, *(entry.finding for entry in validation.suppressed)]


def _edge(case: Case) -> Edge:
    path = case.dependency
    theirs = read_sidecar(parse_yaml(case.tree.read_text(path), path)) if path in case.files else None
    dependency = ModelledProject(Path(path).parent.name, theirs, "it has no sidecar")
    return Edge(ModelledProject("the model", sidecar_of(case.model)), dependency, "", case.model.place())


@contextmanager
def _tree_of(case: Case) -> Iterator[Tree]:
    if case.commit is None:
        yield case.tree
        return
    with TemporaryDirectory(prefix="tmbot-") as scratch:
        git = Git.scratch(Path(scratch))
        git.run("fast-import", "--quiet", stdin=b"".join(map(_commit, (case.commit, case.files))))
        yield GitTree(git, git.text("rev-parse", _BRANCH))


def _commit(files: Files) -> bytes:
    """For `git fast-import`. The date is fixed, so the commit ids in messages are too."""
    head = f"commit {_BRANCH}\ncommitter tmbot <tmbot@example.invalid> 946684800 +0000\ndata 0\ndeleteall\n"
    entries = (
        b"M 100644 inline %s\ndata %d\n%s\n" % (_quoted(path), len(content), content)
        for path, content in sorted(files.items())
    )
    return head.encode() + b"".join(entries)


def _quoted(path: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in path.encode(errors="surrogateescape"))
