"""A scorecard as JSON. schemas/scorecard.schema.json describes it, and a key once published stays."""

from tmbot import __version__
from tmbot.render.report.parts import view_of
from tmbot.scorecard import Assessment, Scorecard, Stage
from tmbot.views.shapes import (
    Json,
    model_json,
)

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
    stages = [(stage.value, view_of(stage).as_json(assessment)) for stage in Stage]
    judge = list(Stage).index(Stage.JUDGE)
    first_lines = {section.role: section.place.line for section in reversed(model.sections)}
    return {
        "outcome": assessment.outcome,
        "model": {
            **model_json(model),
            "chosen_because": assessment.chosen_because,
            "others": [{"path": path, "tool": tool or None} for path, tool in assessment.others],
            "status": model.status,
            "policy": model.policy,
            "sections": dict(sorted(first_lines.items(), key=lambda entry: entry[1])),
            "dispositions": [label.text for label in model.labels],
            "claims": len(model.claims),
            "sidecar": model.sidecar.path if model.sidecar else None,
            "export": model.export.path if model.export else None,
        },
        **dict(stages[:judge]),
        "draft": _draft(assessment),
        **dict(stages[judge:]),
    }


def _draft(assessment: Assessment) -> Json | None:
    if not assessment.draft:
        return None
    from tmbot.authoring.drafting.view import draft_summary

    return draft_summary(assessment.draft)
