"""How a change would make later checks ask for less.

Its own check takes these files from the base, so without this it could pass and open the way for the next.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from tmbot.base.errors import InputError
from tmbot.base.finding import Severity
from tmbot.base.text import listed
from tmbot.base.tree import Tree
from tmbot.config import Config, FailOn, ReviewPolicy, read_config, select_models
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.rulings import RulingKind, StoredRuling
from tmbot.job.stages import Job
from tmbot.model.discovery import NoModelError
from tmbot.model.vocabulary import Dialect
from tmbot.rules.validation import Severities
from tmbot.sidecar import sidecar_of

if TYPE_CHECKING:
    from tmbot.job.comparison import Comparison

_STRICTEST_FIRST = (FailOn.WARNING, FailOn.ERROR, FailOn.NEVER)


def loosenings(job: Job, comparison: "Comparison") -> tuple[str, ...]:
    """Each completes "This change ...". What cannot be read is a breakage, or is being mended."""
    if not (comparison.before and comparison.after):
        return ()
    found: list[str] = []
    for check in (_of_settings, _of_sidecar, _of_dataset, _of_rows):
        with suppress(InputError):
            found += check(job, comparison)
    return tuple(found)


def _of_settings(job: Job, comparison: "Comparison") -> Iterator[str]:
    code = comparison.code
    if not comparison.edits_settings:
        return
    was, now = read_config(code.base), read_config(code.head)
    if was.review is ReviewPolicy.REQUIRED and now.review is not was.review:
        yield f"sets `review: {now.review}`"
    if _STRICTEST_FIRST.index(now.fail_on) > _STRICTEST_FIRST.index(was.fail_on):
        yield f"sets `fail-on: {now.fail_on}`"
    if softened := _softened(was.severities, now.severities, comparison.model.dialect):
        yield f"softens {listed([f'`{rule}`' for rule in softened])}"
    limit, new_limit = (1 if one.cry_wolf_threshold is None else one.cry_wolf_threshold for one in (was, now))
    if new_limit > limit:
        yield "raises the cry-wolf threshold"
    if _sources(was) - _sources(now):
        yield "drops a source of advisories"
    path = comparison.model.path
    if path in _checked(code.base, was) and path not in _checked(code.head, now):
        yield f"stops checking `{path}`"


def _softened(was: Severities, now: Severities, dialect: Dialect) -> list[str]:
    from tmbot.rules.registry import all_rules

    def rank(rule: str, severities: Severities) -> int:
        severity = severities.get(rule, all_rules()[rule].severities.get(dialect))
        return severity.rank if severity else len(Severity)

    return sorted(rule for rule in {*was, *now} if rank(rule, now) > rank(rule, was))


def _sources(config: Config) -> set[str]:
    switches = {"infer-packages": config.infers_packages, "fuzzer-findings": config.fuzzer_findings}
    return {*config.packages, *config.advisories, *config.feeds, *filter(switches.get, switches)}


def _checked(tree: Tree, config: Config) -> set[str]:
    try:
        return {model.entry.path for model in select_models(tree, config)}
    except NoModelError:
        return set()


def _of_sidecar(job: Job, comparison: "Comparison") -> Iterator[str]:
    if comparison.before and sidecar_of(comparison.before) and not sidecar_of(comparison.model):
        yield "drops the sidecar"


def _of_dataset(job: Job, comparison: "Comparison") -> Iterator[str]:
    code = comparison.code
    path, new_path = map(job.options.history_path_of, (comparison.entry, comparison.entry_after))
    if path == new_path and not comparison.edits_dataset(path):
        return
    was, now = (
        job.datasets.committed(tree, at) or Dataset((), at)
        for tree, at in ((code.base, path), (code.head, new_path))
    )
    reports = {past.id: past for past in now.reports}
    if ids := [past.id for past in was.reports if not _still_counts(past, reports.get(past.id))]:
        yield f"drops or alters the past {'report' if len(ids) == 1 else 'reports'} {listed(ids)}"
    before, after = ({_terms(ruling): ruling for ruling in side.rulings} for side in (was, now))
    withdrawn = (before[one] for one in before.keys() - after.keys())
    added = (after[one] for one in after.keys() - before.keys())
    if ids := sorted(one.id for one in withdrawn if one.standing is RulingKind.RATIFIED):
        yield f"drops or alters what a maintainer decided on {listed(ids)}"
    if ids := sorted(one.id for one in added if one.standing is not RulingKind.RATIFIED):
        yield f"takes {listed(ids)} out of the score"


def _still_counts(was: PastReport, now: PastReport | None) -> bool:
    if was.contested:
        return True
    return bool(
        now and not now.contested and (now.kind, now.truth, now.report) == (was.kind, was.truth, was.report)
    )


def _terms(ruling: StoredRuling) -> tuple[object, ...]:
    return ruling.id, ruling.standing, ruling.disposition, frozenset(one.fingerprint for one in ruling.claims)


def _of_rows(job: Job, comparison: "Comparison") -> Iterator[str]:
    code, entry, new_entry = comparison.code, comparison.entry, comparison.entry_after
    if entry.evals == new_entry.evals and not code.edits(entry.evals):
        return
    from tmbot.evaluation.retrieval.loading import load_rows

    was = load_rows(code.base, read_config(code.base), entry)
    now = {row.name: row for row in load_rows(code.head, read_config(code.head), new_entry)}
    if names := [
        row.name for row in was if row.name not in now or replace(now[row.name], place=row.place) != row
    ]:
        yield f"drops or alters the eval {'row' if len(names) == 1 else 'rows'} {listed(names)}"
