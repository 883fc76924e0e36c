"""The mode `replay`: refresh and replay the history, and look after the tracking issue and the dataset."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from tmbot.action.check import check_subject, conclude, job_options
from tmbot.action.context import Context
from tmbot.action.inputs import Mode
from tmbot.action.publishing import publish, try_to
from tmbot.action.runner import StepOutput
from tmbot.action.subject import Subject, subjects_of
from tmbot.action.tracking_issue import Refresh, keep_tracking_issue
from tmbot.action.trees import Trees, trees_of
from tmbot.base.errors import ExitCode, InputError, StageError
from tmbot.base.text import counted
from tmbot.config import Config, Selected, read_config, select_models
from tmbot.github.proposals import ProposedPull, propose
from tmbot.history.fetching import fetch_dataset
from tmbot.history.kind import Kind
from tmbot.history.layout import RULINGS
from tmbot.history.loading import load_dataset
from tmbot.history.storing import dataset_files, obsolete_files
from tmbot.job import Need, run_job
from tmbot.model.discovery import NoModelError
from tmbot.scorecard import Scorecard, Stage, worst_first

_PROPOSAL = (
    "This dataset holds {}, fetched from public sources.\n\n"
    "Once it is merged, every pull request is replayed against it, with no request to them."
)


def replay(context: Context) -> ExitCode:
    if context.inputs.history is Need.OFF:
        raise InputError("the mode `replay` needs the history", remedy="Leave out `history: off`.")
    return max((_replay(context, subject) for subject in subjects_of(context)), default=ExitCode.PASSED)


def _replay(context: Context, subject: Subject) -> ExitCode:
    event, inputs = context.event, context.inputs
    if subject.check_suffix:  # one event can start a check and a replay, and neither may replace the other
        subject = replace(subject, check_suffix=Mode.REPLAY)
    if not (event.branch and subject.is_commit_of(event)):
        return check_subject(context, subject, refresh=True)  # there is no branch of ours to look after
    branch, trees = event.branch, trees_of(context, subject)
    config = read_config(trees.target.tree)
    try:
        models = select_models(trees.target.tree, config, trees.target.file)
    except NoModelError:
        return check_subject(context, subject)
    history_path_of = job_options(context, trees).history_path_of
    paths = {model.entry.path: history_path_of(model.entry) for model in models}
    refreshes = {path: _refresh(context, trees, config, path) for path in dict.fromkeys(paths.values())}
    by_model = {model: refreshes[path] for model, path in paths.items()}
    scorecard = _scorecard(context, trees, models, by_model)
    verdict = conclude(context, subject, trees, scorecard)
    publish(context, subject, trees.commit, verdict)
    delivered = []
    if branch == event.payload.record("repository").text("default_branch", branch):
        track = partial(keep_tracking_issue, context, trees.target.tree, scorecard, by_model, branch)
        delivered.append(try_to(context, "keep the tracking issue", track))
    if inputs.dataset_pull_request and not any(refresh.fresh.shortfall for refresh in refreshes.values()):
        delivered.append(
            try_to(context, "propose the dataset", partial(_propose, context, trees, branch, refreshes))
        )
    return verdict.exit_code or (ExitCode.PASSED if all(delivered) else ExitCode.COULD_NOT_RUN)


def _refresh(context: Context, trees: Trees, config: Config, path: str) -> Refresh:
    tree = trees.target.tree
    committed = load_dataset(tree, path) if tree.is_file(path) or tree.is_folder(path) else None
    sources = context.sources(trees.target.url, commits=context.inputs.dataset_pull_request)
    sources = sources.for_project(config, tree)
    try:
        return Refresh(committed, fetch_dataset(sources, known=committed))
    except StageError as error:
        if committed is None:
            raise
        return Refresh(committed, replace(committed, incomplete=str(error)))


def _scorecard(
    context: Context, trees: Trees, models: Sequence[Selected], refreshes: Mapping[str, Refresh]
) -> Scorecard:
    """A job for each model, since each can have a dataset of its own."""
    assessments = []
    for model in models:
        dataset = refreshes[model.entry.path].fresh
        options = job_options(context, trees)._replace(dataset=dataset, sources=None, refresh=True)
        scorecard = run_job(trees.target._replace(file=model.entry.path), options)
        stages = dict(scorecard.worst.stages)
        if dataset.shortfall:  # looking for new advisories is what this mode is for
            replayed = stages[Stage.HISTORY]
            score = replayed.found._replace(error=f"the history was not fully refreshed: {dataset.shortfall}")
            stages[Stage.HISTORY] = replayed._replace(found=score, measured=score.measured)
        assessments.append(scorecard.worst._replace(chosen_because=model.reason, stages=stages))
    return scorecard._replace(assessments=worst_first(assessments))


def _propose(context: Context, trees: Trees, branch: str, refreshes: Mapping[str, Refresh]) -> None:
    files = dict(change for path, refresh in refreshes.items() for change in _files(trees, path, refresh))
    if not files:
        return
    count = sum(len(refresh.fresh.of_kind(Kind.VULNERABILITY)) for refresh in refreshes.values())
    proposal = ProposedPull(
        branch=f"{context.inputs.name}/history/{branch}",
        base_branch=branch,
        base_commit=trees.commit,
        title="Refresh the threat model's history",
        body=_PROPOSAL.format(counted(count, "advisory", "advisories")),
        files=files,
    )
    context.runner.set_outputs(
        {StepOutput.PULL_REQUEST_URL: propose(context.github, context.event.repository, proposal)}
    )


def _files(trees: Trees, path: str, refresh: Refresh) -> Iterator[tuple[str, str | None]]:
    """Rulings are the maintainers' own, and a refresh leaves them alone."""
    if trees.target.tree.is_file(path):
        raise StageError("a dataset in one file cannot be refreshed", place=path, remedy="Name its folder.")
    if refresh.fresh.reports or refresh.committed:
        contents = {
            name: data.decode() for name, data in dataset_files(refresh.fresh).items() if name != RULINGS
        }
        for name in (*contents, *obsolete_files(refresh.fresh, refresh.committed)):
            yield posixpath.normpath(posixpath.join(path, name)), contents.get(name)
