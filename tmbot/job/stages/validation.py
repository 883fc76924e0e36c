"""The rules, against the model and the code that it cites."""

from typing import TYPE_CHECKING

from tmbot.base.outcome import Outcome
from tmbot.job.stages import Examined, Job, Results
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.validation import Validation, validate
from tmbot.scorecard import StageResult

if TYPE_CHECKING:
    from tmbot.job.comparison import Comparison


def run(job: Job, examined: Examined) -> StageResult:
    validation = validate(examined.model, examined.tree, job.config.severities)
    failing = job.config.fail_on.failing(validation.findings)
    return StageResult(validation, Outcome.fail_if(failing), _measured(examined.model))


def compare(job: Job, comparison: "Comparison", earlier: Results) -> StageResult:
    from tmbot.change.findings import FindingChanges, split_findings
    from tmbot.rules.change import model_kept

    before, model, code = comparison.before, comparison.model, comparison.code
    if comparison.deletes_model:
        findings = tuple(model_kept.findings(model, model.dialect))
        return StageResult(Validation(findings), Outcome.FAIL, difference=FindingChanges(new=findings))
    severities = job.config.severities
    was = validate(before, code.base, severities) if before else None
    now = validate(model, code.head, severities, base=was, also=code.contradictions(model) if before else ())
    changes = split_findings(was, now, () if comparison.edits_model else code.changed)
    return StageResult(
        now, Outcome.fail_if(job.config.fail_on.failing(changes.new)), _measured(model), changes
    )


def _measured(model: ThreatModel) -> Outcome:
    """A document in which nothing was read breaks few rules, and that is no pass."""
    return Outcome.PASS if model.can_settle_a_report else Outcome.NOT_MEASURED
