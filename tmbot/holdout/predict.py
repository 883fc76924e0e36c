"""Running the pinned reader on each frozen case. Nothing here is given a label."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tmbot.base.errors import InputError, suggestion
from tmbot.base.git import Git
from tmbot.base.progress import Progress, silent
from tmbot.base.target import open_target
from tmbot.base.text import shorten
from tmbot.base.tree import GitTree, Tree
from tmbot.config import read_main_model
from tmbot.github.repository import Repository
from tmbot.holdout.artifact import CASES, Artifact, FileRole, digest_of
from tmbot.holdout.cases import BlindCopy, FrozenCase, bound_header, read_blind_copy
from tmbot.holdout.manifest import read_manifest
from tmbot.holdout.task import DISPOSITIONS
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.reading import Reader
from tmbot.triage.router import Routing, route


@dataclass(frozen=True)
class CaseRun:
    case: FrozenCase
    model: ThreatModel | None
    routings: Mapping[str, Routing]
    truncated: bool = False  # the reader did not see the whole model
    problem: str = ""  # why there is no model

    @property
    def failures(self) -> list[str]:
        """Of the reader. A case with no model is a finding about the case, and no failure."""
        return [routing.failure for routing in self.routings.values() if routing.failure and self.model]

    def as_json(self) -> dict[str, object]:
        source = {"repository": self.case.repository, "commit": self.case.commit}
        return {
            "id": self.case.id,
            **source,
            "source_provenance": {"status": "verified", "vcs": "git", "worktree": "clean", **source},
            "model": self._model_facts(),
            "reports_digest": self.case.reports_digest,
            "predictions": {name: _routing_json(routing) for name, routing in self.routings.items()},
        }

    def _model_facts(self) -> dict[str, object]:
        if not self.model:
            return {"readable": False, "problem": self.problem}
        return {
            "readable": True,
            "path": self.model.path,
            "digest": digest_of(self.model.raw),
            "dialect": self.model.dialect,
            "claim_count": len(self.model.claims),
            "truncated": self.truncated,
        }


@dataclass(frozen=True)
class PredictionRun:
    labels_digest: str
    tool: Mapping[str, object]
    cases: tuple[CaseRun, ...]

    def as_json(self) -> dict[str, object]:
        return {
            **bound_header(FileRole.PREDICTIONS, self.labels_digest),
            "tool": self.tool,
            "cases": [case.as_json() for case in self.cases],
        }


def cases_to_predict(artifact: Artifact) -> BlindCopy:
    if artifact.require(CASES, FileRole.LABELS).task is not DISPOSITIONS:
        remedy = "Run ContextSec on the cases, then sign and evaluate its predictions with tmbot."
        raise InputError("tmbot cannot predict ContextSec's packs", place=artifact.path, remedy=remedy)
    return read_blind_copy(artifact) if artifact.kind == CASES else read_manifest(artifact).blind_copy()


def predict(
    blind: BlindCopy,
    clones: Mapping[str, Path],
    reader: Reader,
    tool: Mapping[str, object],
    progress: Progress = silent,
) -> PredictionRun:
    """A case that has no clone is fetched. Every clone is checked before the first report is read."""
    cases = {case.id: case for case in blind.cases}
    for name, clone in clones.items():
        if name not in cases:
            raise InputError(f"there is no case `{name}`", remedy=suggestion(name, cases))
        check_clone(cases[name], clone)
    runs: list[CaseRun] = []
    for case in blind.cases:
        progress("Cases", len(runs), len(cases))
        with frozen_tree(case, clones.get(case.id)) as tree:
            runs.append(_run(case, tree, reader, progress))
    return PredictionRun(blind.labels_digest, tool, tuple(runs))


def _run(case: FrozenCase, tree: Tree, reader: Reader, progress: Progress) -> CaseRun:
    try:
        model = model_of(tree)
    except InputError as error:
        unscored = dict.fromkeys(case.reports, Routing(None, failure="there is no readable model"))
        problem = f"{error.place}: {error.problem}" if error.place else error.problem
        return CaseRun(case, None, unscored, problem=problem)
    # In the manifest's order, a report's position could hint at its label.
    names = sorted(case.reports, key=lambda name: digest_of(case.reports[name].text))
    readings = reader.read(model, [case.reports[name] for name in names], progress=progress)
    routings = {name: route(model, reading) for name, reading in zip(names, readings, strict=True)}
    truncated = any(reading.truncated for reading in readings)
    return CaseRun(case, model, {name: routings[name] for name in case.reports}, truncated)


def model_of(tree: Tree) -> ThreatModel:
    """Found as on any other run. If the manifest named it, the labeller could choose the support class."""
    model = read_main_model(tree)
    if not model.claims:
        raise InputError("the model makes no claim", place=model.path)
    return model


def _routing_json(routing: Routing) -> dict[str, object]:
    return {
        "disposition": routing.disposition,
        "status": routing.status,
        "claim_line": routing.claim.place.line if routing.claim else None,
        "failure": routing.failure or None,
        "notes": routing.notes,
    }


@contextmanager
def frozen_tree(case: FrozenCase, clone: Path | None) -> Iterator[Tree]:
    if clone:
        yield GitTree(Git(clone.resolve()), case.commit)
        return
    with open_target(case.repository, case.commit) as target:
        # The id of an annotated tag can be fetched too, and is not the commit's.
        if not target.tree.revision or target.tree.revision.commit != case.commit:
            raise InputError(f"{case.commit} is not a commit", place=case.repository)
        yield target.tree


def check_clone(case: FrozenCase, clone: Path) -> None:
    def refusal(problem: str, remedy: str) -> InputError:
        return InputError(f"case `{case.id}`: {problem}", place=str(clone), remedy=remedy)

    with open_target(str(clone)) as target:
        revision, origin = target.tree.revision, target.repository_url()
    if target.file or not revision or revision.prefix:
        raise refusal("this is not the top of a git clone", f"Clone {case.repository} there.")
    cloned = Repository.parse(origin.lower(), host="")  # a bare `a/b` is a folder, and not on github.com
    if not cloned or cloned != Repository.parse(case.repository.lower()):
        problem = f"this is another repository: its origin is {origin or 'not set'}"
        raise refusal(problem, f"Clone {case.repository} there.")
    if revision.commit != case.commit:
        raise refusal(f"the clone is at another commit, {revision.commit}", f"Check out {case.commit}.")
    if changed := _changed_files(revision.git, case.commit):
        raise refusal(f"the tree is dirty: {shorten(', '.join(changed), 120)}", "Use a fresh clone.")


def _changed_files(git: Git, commit: str) -> list[str]:
    """Through a scratch repository: the clone's config could run a filter, and its index hide a change."""
    with TemporaryDirectory(prefix="tmbot-") as folder:
        scratch = Git.scratch(Path(folder), borrow=git)
        environment = {"GIT_DIR": folder, "GIT_WORK_TREE": str(git.folder)}
        scratch.run("read-tree", commit, environment=environment)
        listing = ("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        return sorted(os.fsdecode(scratch.run(*listing, environment=environment)).split("\0")[:-1])
