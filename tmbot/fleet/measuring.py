"""Measuring one repository, unless nothing has changed since the last time."""

import os
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from tmbot import __version__
from tmbot.base import limits
from tmbot.base.digest import fingerprint, sha256_hex
from tmbot.base.errors import InputError, TmbotError
from tmbot.base.git import Git, GitError
from tmbot.base.target import Target, is_git_url, open_target
from tmbot.base.tree import GitTree, Tree
from tmbot.config import CONFIG_PATHS, read_config, select_models
from tmbot.fleet.contact import find_contact
from tmbot.fleet.members import Member
from tmbot.fleet.plan import FleetHistory, Settings
from tmbot.fleet.reports import pack
from tmbot.fleet.row import FleetRow, RowStatus
from tmbot.fleet.store import FetchKey, Measurement
from tmbot.history.dataset import Dataset
from tmbot.history.loading import load_local_dataset, local_folder
from tmbot.history.sources import Sources
from tmbot.job import JobOptions, Need, run_job
from tmbot.model.discovery import NoModelError
from tmbot.scorecard import Scorecard, Stage

_NEEDS = {FleetHistory.OFF: Need.OFF, FleetHistory.REQUIRED: Need.REQUIRED}


@dataclass(frozen=True)
class Measurer:
    settings: Settings
    sources: Sources
    history: Path | None = None  # the repository's folder among the fleet's advisories

    def measure(self, member: Member, earlier: Measurement | None) -> tuple[Measurement, bool]:
        """The entry, and whether it is new. Whatever is wrong with the repository ends up in its row."""
        try:
            entry = self._measure(member, earlier)
        except TmbotError as error:
            return self.failure(member, error), True
        return entry, entry is not earlier

    def failure(self, member: Member, error: TmbotError) -> Measurement:
        """The table is shared, so it names no folder of this machine."""
        said = str(error)
        if self.history:
            said = said.replace(str(self.history), f"{self.history.parent.name}/{self.history.name}")
        if path := member.local_path:
            for spelling in (f"file://{path}", os.path.realpath(path), path):
                said = said.replace(spelling, member.name)
        return Measurement(FleetRow.without_result(member.name, RowStatus.ERROR, said))

    def clone_token(self, member: Member) -> str:
        """Without it a private repository cannot be read, so its results cannot be published by mistake."""
        return self.sources.token_for(member.location) if self.settings.private else ""

    def _measure(self, member: Member, earlier: Measurement | None) -> Measurement:
        token, is_remote = self.clone_token(member), is_git_url(member.location)
        if (
            is_remote
            and earlier
            and self._holds(earlier, self._inputs(member, _head(member.location, token)))
        ):
            return earlier
        with open_target(member.target, token=token) as target:
            revision = target.tree.revision
            commit = revision.commit if revision else ""
            inputs = self._inputs(
                member, commit if isinstance(target.tree, GitTree) else _folder_state(target)
            )
            if not is_remote and earlier and self._holds(earlier, inputs):
                return earlier
            try:
                entry = self._assess(member, target, inputs)
            except NoModelError as error:
                row = FleetRow.without_result(member.name, RowStatus.NO_MODEL, error.problem)
                entry = Measurement(replace(row, contact=find_contact(target.tree)), inputs)
            return replace(entry, row=replace(entry.row, repo=target.repository_url(), commit=commit))

    def _assess(self, member: Member, target: Target, inputs: str) -> Measurement:
        history = self.settings.history
        added = load_local_dataset(self.history) if self.history else None
        options = JobOptions(member.name, {Stage.HISTORY: _NEEDS.get(history, Need.AUTO)}, added=added)
        fetch_key = _fetch_key(target) if history.fetches and not added else None
        dataset = self._fetch(fetch_key) if fetch_key else None
        if history.fetches and not dataset:
            # The job knows how to add to a committed dataset, and what a failure to fetch means.
            sources = replace(self.sources, repository_url=target.repository_url())
            return _measurement(target.tree, run_job(target, options._replace(sources=sources, refresh=True)))
        entry = _measurement(target.tree, run_job(target, options._replace(dataset=dataset)))
        inputs = "" if entry.row.status is RowStatus.ERROR else inputs
        return replace(entry, inputs=inputs, fetch_key=fetch_key, fetched=_digest(dataset))

    def _inputs(self, member: Member, state: str) -> str:
        added = _contents(local_folder(self.history)[0].tree) if self.history else ""
        return fingerprint(__version__, repr(self.settings), member.name, member.location, state, added)

    def _holds(self, earlier: Measurement, inputs: str) -> bool:
        if earlier.inputs != inputs:
            return False
        return not earlier.fetch_key or _digest(self._fetch(earlier.fetch_key)) == earlier.fetched

    def _fetch(self, fetch_key: FetchKey) -> Dataset | None:
        """None unless every source answered."""
        from tmbot.history.fetching import fetch_dataset

        try:
            dataset = fetch_dataset(replace(self.sources, **vars(fetch_key)))
        except TmbotError:
            return None
        return None if dataset.shortfall else dataset


def _measurement(tree: Tree, scorecard: Scorecard) -> Measurement:
    from tmbot.render.html.report import render_html
    from tmbot.render.report.outline import Presentation

    models = [each.model for each in scorecard.assessments]
    changed = min(filter(None, (_last_changed(tree, model.paths) for model in models)), default=None)
    contact = find_contact(tree, (path for model in models for path in model.paths))
    row = replace(FleetRow.of(scorecard.name, scorecard, changed), contact=contact)
    return Measurement(row, page=pack(render_html(Presentation(scorecard))))


def _last_changed(tree: Tree, paths: tuple[str, ...]) -> date | None:
    """None if git cannot say: the oldest commit of a shallow clone seems to have added every file."""
    if not tree.revision:
        return None
    git, commit, prefix = tree.revision
    try:
        last = git.text("log", "-1", "--format=%cs %P", commit, "--", *(prefix + path for path in paths))
        day, _, parents = last.partition(" ")
        return date.fromisoformat(day) if parents or not git.is_shallow() else None
    except (GitError, ValueError):
        return None


def _head(url: str, token: str) -> str:
    """Empty if the host will not say. The clone that follows then explains why."""
    with TemporaryDirectory(prefix="tmbot-") as nowhere:
        try:
            return Git(Path(nowhere)).remote_head(url, token=token)
        except GitError:
            return ""


def _folder_state(target: Target) -> str:
    """By content, since asking git what is modified would run the filters that the repository names."""
    tree, revision = target.tree, target.tree.revision
    if target.file or not os.access(target.folder.root, os.R_OK | os.X_OK):
        raise InputError("this is not a folder that can be read", remedy="Check it and its permissions.")
    past = [revision.commit, str(revision.git.is_shallow()), target.repository_url()] if revision else []
    return fingerprint(*past, _contents(tree, *CONFIG_PATHS))


def _contents(tree: Tree, *ignored_too: str) -> str:
    paths = sorted({*tree.paths, *ignored_too})
    digests = [f"{path}\0{sha256_hex(data)}" for path, data in tree.read_many(paths, limits.DATA_BYTES)]
    return fingerprint(*paths, *digests)


def _fetch_key(target: Target) -> FetchKey | None:
    """None if the repository keeps a dataset, which then has a say in what is fetched."""
    tree, config = target.tree, read_config(target.tree)
    kept = [selected.entry.history for selected in select_models(tree, config)]
    if any(tree.is_file(path) or tree.is_folder(path) for path in kept):
        return None
    return FetchKey.of(Sources(target.repository_url()).for_project(config, tree))


def _digest(dataset: Dataset | None) -> str:
    return fingerprint(*map(repr, dataset.reports)) if dataset else ""
