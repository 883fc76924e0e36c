"""A job's result in every form in which the action shows it, each within its limit."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tmbot.action.acceptance import Acceptance
from tmbot.action.inputs import Inputs
from tmbot.action.runner import SUMMARY_BYTES, StepOutput
from tmbot.base.errors import ExitCode, TmbotError
from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.stats import Rate
from tmbot.base.text import counted, shorten
from tmbot.github import checks
from tmbot.github.checks import CheckAnnotation, CheckRun, Conclusion, Level
from tmbot.github.comments import BODY_BYTES
from tmbot.job import Need
from tmbot.render import annotations, outputs
from tmbot.render.markdown import render_markdown, render_stage
from tmbot.render.report.outline import Presentation
from tmbot.render.report.verdict import verdict as headline_of
from tmbot.render.text import render_text
from tmbot.scorecard import Decision, Scorecard
from tmbot.views.escape import cut_to_bytes, markdown

_ACCEPTED = "Threat model change accepted"
_UNMEASURED = "Threat model not measured: a stage that has to run did not, and nobody can accept that"
_LEVELS = {Severity.ERROR: Level.FAILURE, Severity.WARNING: Level.WARNING, Severity.NOTE: Level.NOTICE}
_MOST_IN_A_COMMENT = 5  # entries of a folded list; the step summary and the stage's check have them all
_LONGEST_ERROR = 2_000
_ROOM_FOR_NOTES = 4_096  # in the step summary, for what GitHub then refuses


@dataclass(frozen=True)
class Publication:
    exit_code: ExitCode
    log: str
    summary: str
    comment: str
    checks: Sequence[CheckRun]  # the first stands for the whole job
    outputs: dict[StepOutput, object]
    files: dict[str, str] = field(default_factory=dict)
    is_worth_a_comment: bool = True
    accepted_at: int | None = None


def verdict_on(
    scorecard: Scorecard, inputs: Inputs, blob_url: str, acceptance: Acceptance, fallback_reason: str = ""
) -> Publication:
    """`fallback_reason` says what could not be compared. With one, the check is at best neutral."""
    shown = Presentation(scorecard)
    found = shown.annotations
    notices = [notice for notice in (acceptance.note, fallback_reason) if notice]
    if inputs.history is Need.OFF:
        notices.append("No advisory was replayed, because the workflow sets `history: off`.")
    if (beyond := len(found) - checks.MOST_ANNOTATIONS) > 0:
        notices.append(f"The mildest {counted(beyond, 'finding')} are in the scorecard, and not annotated.")
    decision = scorecard.decide(accepted=acceptance.is_given)
    title = _headline(scorecard, decision, acceptance)
    heading = f"### {'⚠️' if decision.exit_code else '☑️'} {title}\n\n" if acceptance.is_given else ""

    def page(limit: int, most_folded: int | None = None) -> str:
        room = limit - len(heading.encode())
        return heading + render_markdown(
            shown,
            blob_url=blob_url,
            limit=room,
            most_folded=most_folded,
            notices=notices,
            last_step=acceptance.hint,
        )

    exit_code, comment = decision.exit_code, page(BODY_BYTES, _MOST_IN_A_COMMENT)
    whole = CheckRun(inputs.name, _conclusion(scorecard, decision, fallback_reason), _title(title), comment)
    stages = _stage_checks(shown, inputs.name, blob_url, found[: checks.MOST_ANNOTATIONS], exit_code)
    verdict = {StepOutput.OK: exit_code is ExitCode.PASSED, StepOutput.ACCEPTED: acceptance.is_given}
    return Publication(
        exit_code,
        log="\n".join([render_text(shown, verbose=True), *notices, acceptance.hint]),
        summary=page(SUMMARY_BYTES - _ROOM_FOR_NOTES),
        comment=comment,
        checks=[whole, *stages],
        outputs={**verdict, **_scores(scorecard), **_paths(inputs.out)},
        files=outputs.output_files(shown, blob_url=blob_url),
        is_worth_a_comment=scorecard.concerns_model,
        accepted_at=acceptance.time,
    )


def verdict_without_model(error: TmbotError, inputs: Inputs) -> Publication:
    return _bare(Outcome.NOT_MEASURED, ExitCode.PASSED, "⚪", "No threat model to check", error, inputs)


def verdict_on_error(error: TmbotError, inputs: Inputs) -> Publication:
    return _bare(Outcome.ERROR, error.exit_code, "⚠️", "The threat model could not be checked", error, inputs)


def _bare(
    outcome: Outcome, code: ExitCode, mark: str, title: str, error: TmbotError, inputs: Inputs
) -> Publication:
    passes = code is ExitCode.PASSED
    text = f"### {mark} {title}\n\n{markdown(shorten(str(error), _LONGEST_ERROR))}\n"
    check = CheckRun(inputs.name, Conclusion.NEUTRAL if passes else Conclusion.FAILURE, title, text)
    values: dict[StepOutput, object] = {
        StepOutput.OUTCOME: outcome,
        StepOutput.OK: passes,
        StepOutput.ACCEPTED: False,
    }
    return Publication(code, title, text, text, [check], values, is_worth_a_comment=not passes)


def _headline(scorecard: Scorecard, decision: Decision, acceptance: Acceptance) -> str:
    if not acceptance.is_given:
        return f"Threat model {headline_of(scorecard.worst)}"
    return _UNMEASURED if decision.exit_code else _ACCEPTED


def _conclusion(scorecard: Scorecard, decision: Decision, fallback_reason: str) -> Conclusion:
    if decision.exit_code is not ExitCode.PASSED:
        return Conclusion.FAILURE
    is_unmeasured = decision.outcome is Outcome.NOT_MEASURED and scorecard.concerns_model
    return Conclusion.NEUTRAL if is_unmeasured or fallback_reason else Conclusion.SUCCESS


def _stage_checks(
    shown: Presentation, name: str, blob_url: str, found: Sequence[annotations.Annotation], code: ExitCode
) -> Iterator[CheckRun]:
    for stage, outcome in shown.scorecard.outcomes.items():
        report = render_stage(shown, stage, blob_url=blob_url, limit=checks.SUMMARY_BYTES)
        if outcome is Outcome.PASS:
            conclusion = Conclusion.SUCCESS
        elif outcome is Outcome.NOT_MEASURED or code is ExitCode.PASSED:
            conclusion = Conclusion.NEUTRAL
        else:
            conclusion = Conclusion.FAILURE
        own = [
            CheckAnnotation(
                each.place,
                _LEVELS[each.severity],
                _title(each.title),
                cut_to_bytes(each.message, checks.MESSAGE_BYTES),
            )
            for each in found
            if each.stage is stage
        ]
        yield CheckRun(f"{name} / {stage}", conclusion, _title(report.title), report.body, own)


def _title(text: str) -> str:
    return cut_to_bytes(text, checks.TITLE_BYTES)


def _scores(scorecard: Scorecard) -> dict[StepOutput, object]:
    """Over all the models. A rate with nothing behind it is empty."""

    def shown(rate: Rate) -> object:
        return rate.value if rate.total else ""

    severities = [finding.severity for each in scorecard.assessments for finding in each.own_findings]
    return {
        StepOutput.OUTCOME: scorecard.outcome,
        StepOutput.ERRORS: severities.count(Severity.ERROR),
        StepOutput.WARNINGS: severities.count(Severity.WARNING),
        StepOutput.MISSES: sum(len(each.own_misses) for each in scorecard.assessments),
        StepOutput.CATCH_RATE: shown(scorecard.pooled(lambda history: history.catch)),
        StepOutput.BACKED_RATE: shown(scorecard.pooled(lambda history: history.backed)),
        StepOutput.CRY_WOLF_RATE: shown(scorecard.pooled(lambda history: history.cry_wolf)),
    }


def _paths(folder: str) -> dict[StepOutput, object]:
    """Relative to the workspace, which has another path outside the container."""
    names = {
        StepOutput.FOLDER: "",
        StepOutput.SCORECARD: outputs.SCORECARD,
        StepOutput.REPORT: outputs.REPORT,
        StepOutput.SARIF: outputs.SARIF,
    }
    return {output: posixpath.normpath(posixpath.join(folder, name)) for output, name in names.items()}
