"""The change itself: its edits of the model, and all that the stages before it found to differ."""

from typing import TYPE_CHECKING

from tmbot.base.outcome import Outcome
from tmbot.history.kind import Kind
from tmbot.job.options import Need
from tmbot.job.stages import Examined, Job, Results
from tmbot.model.threat_model import CORRECTIONS_PATH
from tmbot.scorecard import Stage, StageResult

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tmbot.history.dataset import PastReport
    from tmbot.history.rulings import StoredRuling
    from tmbot.history.score import Result
    from tmbot.job.comparison import Comparison


def run(job: Job, examined: Examined) -> StageResult | None:
    """It is required of a pull request whose base could not be had."""
    is_required = job.options.need(Stage.CHANGE) is Need.REQUIRED
    return StageResult(None, measured=Outcome.NOT_MEASURED) if is_required else None


def compare(job: Job, comparison: "Comparison", earlier: Results) -> StageResult:
    from tmbot.change.flips import HistoryChange
    from tmbot.change.guard import guarded_edits
    from tmbot.change.stakes import stakes_of
    from tmbot.change.summary import Change
    from tmbot.change.ties import touched_claims, touched_fixes
    from tmbot.job.loosening import loosenings
    from tmbot.job.review import reviewed

    code, before, history = comparison.code, comparison.before, earlier.get(Stage.HISTORY)
    replayed = history.found.results if history else ()
    findings = earlier[Stage.VALIDATION].difference
    ignored = _ignored_edits(job, comparison) + ["suppressions"] * findings.edits_suppressions
    difference = (history and history.difference) or HistoryChange()
    guarded = guarded_edits(comparison.claims, before, _rulings(job, comparison)) if before else ()
    vulnerabilities = _vulnerabilities(job, comparison, replayed)
    change = Change(
        code.base_commit,
        edits_model=comparison.edits_model,
        deletes_model=comparison.deletes_model,
        edits_corrections=code.edits(CORRECTIONS_PATH),
        claims=comparison.claims,
        guarded=guarded,
        stakes=stakes_of(comparison.claims, guarded, difference, vulnerabilities, replayed) if before else {},
        findings=findings,
        history=difference,
        touched=touched_claims(code, comparison.after) if comparison.after else (),
        fixes=touched_fixes(code, vulnerabilities, replayed),
        ignored_edits=tuple(ignored),
        loosenings=(*loosenings(job, comparison), *["suppresses a rule"] * findings.adds_suppression),
    )
    return reviewed(job, comparison, change)


def _rulings(job: Job, comparison: "Comparison") -> "Sequence[StoredRuling]":
    """They guard even where the replay is off, or its advisories cannot be fetched."""
    kept = job.datasets.kept(comparison.entry) if comparison.claims else None
    return kept.rulings if kept else ()


def _vulnerabilities(job: Job, comparison: "Comparison", replayed: "Sequence[Result]") -> "list[PastReport]":
    kept = job.datasets.kept(comparison.entry)
    reports = [result.past for result in replayed] or (kept.reports if kept else ())
    return [past for past in reports if past.kind is Kind.VULNERABILITY]


def _ignored_edits(job: Job, comparison: "Comparison") -> list[str]:
    if not (comparison.before and comparison.after):
        return []
    edited = {
        "settings": comparison.edits_settings,
        "dataset or rulings": comparison.edits_dataset(job.options.history_path_of(comparison.entry)),
        "eval rows": comparison.code.edits(comparison.entry.evals),
    }
    return [name for name, is_edited in edited.items() if is_edited]
