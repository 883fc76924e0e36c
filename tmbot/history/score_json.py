"""A replay as JSON: tmbot's own keys, then those of the Alpha-Omega harness's replay card."""

from collections import defaultdict

from tmbot.history.kind import Kind
from tmbot.history.score import HistoryScore, Result, State
from tmbot.views.shapes import (
    Json,
    claim_json,
    match_json,
    outcome_json,
)


def history_json(history: HistoryScore) -> Json:
    rates = {
        "catch": history.if_measured(history.catch),
        "cry_wolf": history.if_measured(history.cry_wolf),
        "backed": history.if_measured(history.backed),
        "controls_closed": history.if_measured(history.controls_closed),
    }
    return {
        **outcome_json(history.outcome),
        "skipped": None if history.error else history.unmeasured_because or None,
        "error": history.error or None,
        "triager": history.reader or None,
        "tokens_used": history.tokens,
        "origin": history.origin or None,
        "verified": history.verified,
        "notes": list(history.notes),
        "catch_rate": rates["catch"].value,
        "cry_wolf_rate": rates["cry_wolf"].value,
        "backed_rate": rates["backed"].value,
        "cry_wolf_threshold": history.cry_wolf_threshold,
        "rates": {name: rate.as_json() for name, rate in rates.items()},
        "certainty": {
            "vulnerabilities": history.certainties()._asdict(),
            "backed": history.certainties(State.BACKED)._asdict(),
            "misses": history.certainties(State.CLOSED)._asdict(),
        },
        "results": [_result(result) for result in history.results],
        **_replay_card(history),
    }


def predictions_of(history: HistoryScore) -> dict[str, str]:
    return {result.past.id: label for result in history.results if (label := result.routing.prediction)}


def _result(result: Result) -> Json:
    routing = result.routing
    return {
        "id": result.past.id,
        "title": result.past.report.title,
        "date": result.past.date or None,
        "kind": result.past.kind,
        "disposition": routing.answer,
        "label": routing.label or None,
        "state": result.state,
        "status": routing.status,
        "certainty": result.certainty,
        "claim": claim_json(routing.claim) if routing.claim else None,
        "evidence": routing.match.evidence if routing.match else None,
        "blocked_by": routing.blocked_by.id if routing.blocked_by else None,
        "exposed_to": [match_json(match) for match in routing.exposed_to],
        "scored": result.is_scored,
        "held": result.past.held or None,
        "uncited": routing.uncited,
        "failure": routing.failure or None,
        "ruling": result.ruling_state,
        "ruling_note": result.ruling_note or None,
        "read_by": result.read_by or None,
        "reading_is_outdated": result.reading_is_outdated,
        "exception_holds": [match_json(match) for match in routing.exception_holds],
        "to_check": list(routing.to_check),
        "no_flaw": routing.no_flaw or None,
        "named_in_model": result.named_in_model,
        "notes": list(routing.notes),
    }


def _replay_card(history: HistoryScore) -> Json:
    results = history.results
    episodes = defaultdict(list)
    for result in results:
        for episode in result.past.episodes:
            episodes[episode].append(result)
        if not result.past.episodes and result.past.kind is Kind.VULNERABILITY:
            episodes[result.past.id].append(result)
    unscored = [result for result in results if result.routing.failure]
    return {
        "n_episodes": len(episodes),
        "n_vulns_scored": history.catch.total,
        "n_controls_scored": history.cry_wolf.total,
        "n_contested": sum(result.is_set_aside for result in results),
        "misses": [_prediction(miss) | {"truth": miss.past.truth or "VALID"} for miss in history.misses],
        "cry_wolves": [_prediction(result) for result in results if result.cries_wolf],
        "unknown_predictions": [_prediction(result) for result in unscored if result.routing.unknown_answer],
        "missing_predictions": [result.past.id for result in unscored if not result.routing.unknown_answer],
        "per_episode": [_episode(name, history.project, members) for name, members in episodes.items()],
        "predictions": predictions_of(history),
    }


def _prediction(result: Result) -> Json:
    return {
        "id": result.past.id,
        "episode": result.past.episode or result.past.id,
        "pred": result.routing.prediction or result.routing.unknown_answer,
    }


def _episode(name: str, project: str, members: list[Result]) -> Json:
    real = next((result for result in members if result.past.kind is Kind.VULNERABILITY), None)
    return {
        "episode": name,
        "project": project,
        "month": real.past.month if real else "",
        "caught": not real.is_miss if real and real.is_scored else None,
        "cry_wolves": [result.past.id for result in members if result.cries_wolf],
    }
