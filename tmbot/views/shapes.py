"""The JSON of the things that several commands print, so that each has one shape everywhere."""

from typing import TYPE_CHECKING, Any

from tmbot.base.outcome import Outcome
from tmbot.base.place import Place

if TYPE_CHECKING:
    from tmbot.base.finding import Finding
    from tmbot.model.claim import Claim
    from tmbot.model.threat_model import Question, ThreatModel
    from tmbot.triage.reading import Match

Json = dict[str, Any]


def outcome_json(outcome: Outcome) -> Json:
    return {"outcome": outcome, "ok": outcome is Outcome.PASS}


def place_json(place: Place) -> Json:
    return {"path": place.path, "line": place.line, "end_line": place.end_line}


def model_json(model: "ThreatModel") -> Json:
    return {"path": model.path, "dialect": model.dialect}


def finding_json(finding: "Finding") -> Json:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        **place_json(finding.place),
        "message": finding.message,
        "remedy": finding.remedy,
        "related": [place_json(place) for place in finding.related],
        "fixable": bool(finding.fix),
        "fingerprint": finding.fingerprint,
    }


def claim_json(claim: "Claim") -> Json:
    provenance = claim.provenance
    return {
        **place_json(claim.place),
        "text": claim.text,
        "role": claim.role,
        "section": claim.section,
        "disposition": claim.disposition,
        "provenance": provenance.basis if provenance else None,
        "provenance_detail": provenance.detail if provenance else None,
        "fingerprint": claim.fingerprint,
    }


def match_json(match: "Match") -> Json:
    return claim_json(match.claim) | {"evidence": match.evidence}


def question_json(question: "Question") -> Json:
    return {
        "id": question.id,
        "line": question.place.line,
        "text": question.text,
        "proposed_answer": question.proposed_answer or None,
    }
