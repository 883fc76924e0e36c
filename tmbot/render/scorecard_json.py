"""A scorecard as JSON. schemas/scorecard.schema.json describes it, and a key once published stays."""

from typing import TYPE_CHECKING

from tmbot import __version__
from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.history.score import HistoryScore
from tmbot.history.score_json import history_json
from tmbot.model.vocabulary import Disposition
from tmbot.scorecard import Assessment, Scorecard, Stage
from tmbot.views.shapes import (
    Json,
    claim_json,
    finding_json,
    model_json,
    outcome_json,
    question_json,
)

if TYPE_CHECKING:
    from tmbot.change.claims import ClaimChange
    from tmbot.change.summary import Change

SCHEMA_VERSION = 1


def scorecard_json(scorecard: Scorecard) -> Json:
    """The top-level stages are those of the worst model, so that a reader of one model is never misled."""
    worst, *others = map(_assessment, scorecard.assessments)
    return {
        "schema_version": SCHEMA_VERSION,
        "tool_version": __version__,
        "name": scorecard.name,
        "repo": scorecard.repo,
        "commit": scorecard.commit or None,
        "overall_ok": scorecard.ok,
        **worst,
        "other_models": others,
    }


def _assessment(assessment: Assessment) -> Json:
    model = assessment.model
    first_lines = {section.role: section.place.line for section in reversed(model.sections)}
    return {
        "outcome": assessment.outcome,
        "model": {
            **model_json(model),
            "chosen_because": assessment.chosen_because,
            "status": model.status,
            "policy": model.policy,
            "sections": dict(sorted(first_lines.items(), key=lambda entry: entry[1])),
            "dispositions": [label.text for label in model.labels],
            "claims": len(model.claims),
            "sidecar": model.sidecar.path if model.sidecar else None,
            "export": model.export.path if model.export else None,
        },
        "validation": _validation(assessment),
        "gaps": _gaps(assessment),
        "history": _history(assessment),
        "retrieval": _retrieval(assessment),
        "draft": _draft(assessment),
        "judge": assessment.judgement.as_json() if assessment.judgement else None,
        "change": _change(assessment.change) if assessment.change else None,
    }


def _draft(assessment: Assessment) -> Json | None:
    if not assessment.draft:
        return None
    from tmbot.authoring.drafting.view import draft_summary

    return draft_summary(assessment.draft)


def _validation(assessment: Assessment) -> Json:
    validation = assessment.validation

    def messages(severity: Severity) -> list[str]:
        return [
            f"{finding.rule}: {finding.message}"
            for finding in validation.shown
            if finding.severity is severity
        ]

    return {
        "present": not (assessment.change and assessment.change.deletes_model),
        "ok": assessment.outcomes[Stage.VALIDATION] is Outcome.PASS,
        "findings": [finding_json(finding) for finding in validation.shown],
        "omitted": len(validation.findings) - len(validation.shown),
        "suppressed": [
            finding_json(entry.finding) | {"reason": entry.reason} for entry in validation.suppressed
        ],
        "turned_off": validation.turned_off,
        "errors": messages(Severity.ERROR),
        "warnings": messages(Severity.WARNING),
    }


def _gaps(assessment: Assessment) -> Json:
    gaps = assessment.gaps
    results = assessment.history.results if assessment.history else ()
    labels = [result.routing.label for result in results if result.routing.label]
    return {
        "status": assessment.model.status,
        "confidence": dict(gaps.provenance),
        "open_questions": [entry.question.id for entry in gaps.open_questions],
        "questions": [
            question_json(entry.question) | {"blocks": [claim.place.line for claim in entry.blocks]}
            for entry in gaps.open_questions
        ],
        "unconfirmed_closing_claims": [claim.place.line for claim in gaps.unconfirmed],
        "dangling_inferred": list(dict.fromkeys(tag.question_id for tag in gaps.dangling)),
        "missing_sections": list(gaps.missing_sections),
        "thin_sections": [section.role for section in gaps.thin_sections],
        "validation_errors": len(assessment.validation.of(Severity.ERROR)),
        "validation_warnings": len(assessment.validation.of(Severity.WARNING)),
        "model_gap_findings": sorted(
            result.past.id for result in results if result.routing.disposition is Disposition.MODEL_GAP
        ),
        "triage_summary": {label: labels.count(label) for label in sorted(set(labels))},
    }


def _history(assessment: Assessment) -> Json:
    history = assessment.history or HistoryScore(skipped="this command replays no history")
    outcome = assessment.outcomes.get(Stage.HISTORY, Outcome.NOT_MEASURED)
    return history_json(history) | outcome_json(outcome)


def _retrieval(assessment: Assessment) -> Json | None:
    if not assessment.retrieval:
        return None
    from tmbot.evaluation.retrieval.view import retrieval_json

    return retrieval_json(assessment.retrieval)


def _change(change: "Change") -> Json:
    findings = change.findings
    return {
        "base": change.base_commit or None,
        "concerns_model": change.concerns_model,
        "model_deleted": change.deletes_model,
        "claims": [_claim_change(each) for each in change.claims],
        "flips": [
            {
                "id": flip.id,
                "base": flip.base.routing.answer,
                "head": flip.head.routing.answer,
                "base_state": flip.base.state,
                "head_state": flip.head.state,
                "fails": flip.fails,
                "loses_ratified_backing": flip.loses_ratified_backing,
                "cause": _claim_change(flip.cause) if flip.cause else None,
            }
            for flip in change.flips
            if flip.confirmed
        ],
        "unconfirmed_flips": [flip.id for flip in change.flips if not flip.confirmed],
        "new_misses": [result.past.id for result in change.new_misses],
        "exposures": [
            {"id": each.result.past.id, "claim": claim_json(each.match.claim)} for each in change.exposures
        ],
        "findings": {
            "new": [finding_json(finding) for finding in findings.new],
            "mended": [finding_json(finding) for finding in findings.mended],
            "old": [finding_json(finding) for finding in findings.old],
        },
        "touched_claims": [claim_json(each.claim) | {"cites": list(each.paths)} for each in change.touched],
        "ignored_edits": list(change.ignored_edits),
    }


def _claim_change(change: "ClaimChange") -> Json:
    return {
        "kind": change.kind,
        "effect": change.effect,
        "reasons": list(change.reasons),
        "base": claim_json(change.before) if change.before else None,
        "head": claim_json(change.after) if change.after else None,
    }
