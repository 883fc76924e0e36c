"""The suite: for each project, generate a model, validate it, backtest it and perhaps judge it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tmbot.authoring.drafting import Assignment, Draft, Drafter
from tmbot.authoring.drafting.generator import PREDICTIONS
from tmbot.authoring.judge.judgement import Judgement
from tmbot.base.data import to_json_lines
from tmbot.base.errors import InputError, TmbotError
from tmbot.base.files import write_file
from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.progress import Progress, silent
from tmbot.base.target import is_git_url, open_target, without_credentials
from tmbot.base.threads import in_threads
from tmbot.base.tree import EditedTree, FolderTree, Tree
from tmbot.evaluation.backtest import Backtest, PredictedLabels, reader_predictions, reference_predictions
from tmbot.evaluation.corpus import CorpusItem, load_corpus, load_predictions
from tmbot.evaluation.projects import ListedProject, load_model
from tmbot.model.companions import EXPORT, PROSE, SIDECAR
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.validation import Validation, validate
from tmbot.triage.reading import Reader

_UNCHECKED = "The source was not fetched, so the model's citations were not checked against it."


@dataclass(frozen=True)
class ProjectResult:
    name: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    validation: Validation | None = None  # None without a model
    backtest: Backtest | None = None  # None without a corpus
    judgement: Judgement | None = None
    draft: Draft | None = None
    error: str = ""  # why the project has no model, or no predictions

    @property
    def outcome(self) -> Outcome:
        if self.error or (self.validation and self.validation.of(Severity.ERROR)):
            return Outcome.FAIL
        outcomes = [stage.outcome for stage in (self.backtest, self.judgement) if stage]
        if self.validation:
            outcomes.append(Outcome.PASS)
        return Outcome.worst(outcomes)


@dataclass(frozen=True)
class SuiteResult:
    generator: str  # empty for the stub
    results: tuple[ProjectResult, ...]
    timestamp: str

    @property
    def outcome(self) -> Outcome:
        return Outcome.worst(result.outcome for result in self.results)


@dataclass(frozen=True)
class Suite:
    drafter: Drafter | None  # None is the stub, which answers with the golden model and the labels
    reader_for: Callable[[str], Reader]  # by the project's name, for a generator that predicts nothing
    judge: Callable[[ThreatModel], Judgement] | None = None
    token_for: Callable[[str], str] = lambda url: ""

    def run(
        self, projects: Sequence[ListedProject], jobs: int = 1, progress: Progress = silent
    ) -> list[ProjectResult]:
        # Read first, so that a bad file is found before any generator is paid.
        corpora = [load_corpus(project.corpus) if project.corpus else () for project in projects]
        results: dict[int, ProjectResult] = {}
        positions = range(len(projects))
        for at, result in in_threads(lambda at: self._evaluate(projects[at], corpora[at]), positions, jobs):
            results[at] = result
            progress("Evaluating", len(results), len(projects))
        return [results[at] for at in positions]

    def _evaluate(self, project: ListedProject, corpus: Sequence[CorpusItem]) -> ProjectResult:
        try:
            if self.drafter:
                return self._generated(project, corpus, self.drafter)
            return self._stub(project, corpus)
        except TmbotError as error:
            return ProjectResult(project.name, error=str(error))

    def _stub(self, project: ListedProject, corpus: Sequence[CorpusItem]) -> ProjectResult:
        backtest = Backtest(corpus, reference_predictions(corpus)) if corpus else None
        if not project.golden_model:
            unjudged = Judgement(Outcome.NOT_MEASURED, "there is no model to judge") if self.judge else None
            return ProjectResult(project.name, backtest=backtest, judgement=unjudged)
        model = load_model(project.golden_model, project.golden_sidecar)
        files = {PROSE: model.raw} | ({SIDECAR: model.sidecar.raw} if model.sidecar else {})
        validation = validate(model, FolderTree(project.golden_model.parent))
        return ProjectResult(
            project.name, files, validation, backtest, self.judge(model) if self.judge else None
        )

    def _generated(
        self, project: ListedProject, corpus: Sequence[CorpusItem], drafter: Drafter
    ) -> ProjectResult:
        with self._source(project, drafter.generator.needs_source) as tree:
            url = without_credentials(project.repo) if is_git_url(project.repo) else ""
            draft = drafter.draft(Assignment(tree, project.name, url, project.ref, without_labels(corpus)))
            if not tree.paths:
                draft = replace(draft, notes=(*draft.notes, _UNCHECKED))
        files = {name: text.encode() for name, text in draft.files.items()}
        result = ProjectResult(project.name, files, draft.validation, draft=draft)
        try:
            backtest = Backtest(corpus, self._predictions(project, corpus, draft)) if corpus else None
        except TmbotError as error:
            return replace(result, error=str(error))
        return replace(result, backtest=backtest, judgement=self.judge(draft.model) if self.judge else None)

    @contextmanager
    def _source(self, project: ListedProject, is_needed: bool) -> Iterator[Tree]:
        """Without the project's answers, should it keep them beside its code."""
        is_remote = is_git_url(project.repo)
        if is_needed and not project.repo:
            raise InputError("the project has no `repo` to draft from", remedy="Give it a URL or a folder.")
        if not project.repo or (is_remote and not is_needed):
            yield EditedTree(None, {})
            return
        with open_target(project.repo, project.ref, self.token_for(project.repo)) as target:
            yield without_files(target.tree, Path(project.repo), _answers(project))

    def _predictions(
        self, project: ListedProject, corpus: Sequence[CorpusItem], draft: Draft
    ) -> PredictedLabels:
        if PREDICTIONS not in draft.files:
            return reader_predictions(draft.model, corpus, self.reader_for(project.name))
        with TemporaryDirectory(prefix="tmbot-") as scratch:
            write_file(file := Path(scratch, PREDICTIONS), draft.files[PREDICTIONS])
            try:
                return PredictedLabels(load_predictions(file), f"the generator's {PREDICTIONS}")
            except InputError as error:
                raise InputError(str(error).replace(str(file), PREDICTIONS)) from error


def _answers(project: ListedProject) -> Iterator[Path]:
    yield from filter(None, (project.corpus, project.golden_model, project.golden_sidecar))
    if project.golden_model:
        yield from (project.golden_model.with_name(name) for name in (SIDECAR, EXPORT))


def without_files(tree: Tree, root: Path, files: Iterable[Path]) -> Tree:
    """`root` is where the tree is on disk. Files that lie elsewhere are not in it to begin with."""
    root, resolved = root.resolve(), (file.resolve() for file in files)
    inside = (file.relative_to(root).as_posix() for file in resolved if file.is_relative_to(root))
    return EditedTree(tree, dict.fromkeys(inside))


def without_labels(corpus: Sequence[CorpusItem]) -> str:
    """As JSON Lines. An item's notes and signal would give its label away too."""
    return to_json_lines(
        {"id": item.id, "summary": item.report.title, "requires": item.report.body} for item in corpus
    )
