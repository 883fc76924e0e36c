"""The second step: a ruling on each past report."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from itertools import chain, islice, zip_longest

from tmbot.base.errors import InputError
from tmbot.base.records import Record, optional, required
from tmbot.base.shapes import SOME_TEXT, TEXT, one_of
from tmbot.base.text import shorten
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.history.ratifying import RulingDraft, changing_rulings, renewal_of, to_ruling, with_rulings
from tmbot.history.recall import Changes
from tmbot.history.replay import by_report
from tmbot.history.rulings import RulingKind
from tmbot.history.score import TO_RENEW, Result, RulingState, State
from tmbot.model.claim import Claim
from tmbot.model.correcting import PassageReading, record_passages
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.model.vocabulary import ClaimKind, Disposition
from tmbot.review.diffs import word_diff
from tmbot.review.project import ReviewedProject
from tmbot.review.sitting import Saved, Sitting
from tmbot.triage.ranking import ClaimIndex
from tmbot.views.shapes import Json

_CHOICES = 9  # one for each digit
_MOST_EXPOSURES, _MOST_USUAL = 2, 4
_STATES_BY_URGENCY = (State.CLOSED, State.ESCALATED, State.BACKED, State.NO_ROUTE, State.UNSCORED)


class Choice(StrEnum):
    PASSAGE = "passage"
    NO_ROUTE = "no-route"
    RENEW = "renew"
    CONTESTED = "contested"
    ACCEPTED = "accepted"


class _Said(Record):
    id = required(SOME_TEXT)
    chosen = required(one_of(Choice), key="choice")
    passage = optional(TEXT)
    reason = optional(TEXT)


def reports_json(sitting: Sitting, _: Record) -> Json:
    return {"items": [_item(result) for result in sorted(sitting.project.results.values(), key=_urgency)]}


def report_json(sitting: Sitting, request: Record) -> Json:
    project = sitting.project
    result = project.result(request.text("id"))
    past, routing = result.past, result.routing
    return {
        **_item(result),
        "heading": past.report.title,
        "body": past.report.body,
        "date": past.date,
        "url": past.url,
        "is_vulnerability": past.kind is Kind.VULNERABILITY,
        "is_miss": result.is_miss,
        "cries_wolf": result.cries_wolf,
        "doubt": past.held or ("A database records it as disputed." if past.contested else ""),
        "label": routing.label,
        "failure": routing.failure,
        "certainty": result.certainty,
        "read_by": result.read_by,
        "ruling_state": result.ruling_state,
        "ruling_note": result.ruling_note,
        "suggested": routing.claim.id if routing.claim in project.model.claim_set and routing.claim else None,
        "choices": [{"passage": claim.id, "evidence": why} for claim, why in _choices(project, result)],
        "changes": list(_changed_words(project, past)) if result.ruling_state in TO_RENEW else [],
    }


def rule(sitting: Sitting, request: Record) -> Json:
    """A passage that was not read as a claim becomes one, since the maintainer has just cited it."""
    said, project = _Said(request.whole), sitting.project
    result = project.result(said.id)
    saved = Saved("reports", result.past.id, f"the ruling on {result.past.id}")
    cited = project.passage(said.passage) if said.chosen is Choice.PASSAGE else None
    if cited and not cited.disposition:
        kind = ClaimKind.PROPERTY if result.past.kind is Kind.VULNERABILITY else ClaimKind.CLOSING
        with sitting.saving(saved, [project.tree.locate(CORRECTIONS_PATH), project.rulings_file]):
            record_passages(project.tree, project.model, [PassageReading(cited, kind)])
            _record(sitting.read_again(), result, said)
        return {}
    with sitting.saving(saved, [project.rulings_file]):
        project.take_ruling(_record(project, result, said), result)
    return {"item": _item(project.results[result.past.id])}


def _record(project: ReviewedProject, result: Result, said: _Said) -> Dataset:
    rulings = [(to_ruling(result.past, _verdict(project, result, said), project.model), result.past)]
    changing_rulings(project.history, project.dataset, lambda now: with_rulings(now, rulings))
    return with_rulings(project.dataset, rulings)


def _verdict(project: ReviewedProject, result: Result, said: _Said) -> RulingDraft:
    match said.chosen:
        case Choice.PASSAGE:
            if not (claim := project.passage(said.passage)).disposition:
                remedy = "Other passages have the same words; make this one differ."
                raise InputError("this passage cannot be read as a claim", place=claim.place, remedy=remedy)
            return RulingDraft(claims=(claim,))
        case Choice.NO_ROUTE:
            return RulingDraft(disposition=Disposition.MODEL_GAP)
        case Choice.RENEW:
            return renewal_of(project.dataset, result.past, project.model)
    if not said.reason:
        raise InputError("a report that is set aside counts in no rate, so it needs a reason")
    as_read = RulingDraft.agreeing_with(result.routing, project.model)
    return replace(as_read, standing=RulingKind(said.chosen), reason=said.reason)


def title_of(past: PastReport) -> str:
    return f"{past.id} {shorten(past.report.title or past.report.body, 100)}"


def _item(result: Result) -> Json:
    return {
        "id": result.past.id,
        "title": title_of(result.past),
        "done": result.ruling_state not in (None, *TO_RENEW),
        "to_renew": result.ruling_state in TO_RENEW,
    }


def _urgency(result: Result) -> tuple[object, ...]:
    """Reports with one suggestion stay together, so that the eye need not leave its passage."""
    is_rejected, routing = result.past.kind is not Kind.VULNERABILITY, result.routing
    return (
        not result.is_miss,
        result.ruling_state not in TO_RENEW,
        is_rejected,
        not result.cries_wolf,
        _STATES_BY_URGENCY.index(result.state),
        not routing.exposed_to,
        (routing.claim.place,) if routing.claim else (),
    )


def _choices(project: ReviewedProject, result: Result) -> list[tuple[Claim, str]]:
    """The reader's own, those that other rulings cite most, then by turns the likest of each kind."""
    model, routing = project.model, result.routing
    choices: dict[Claim, str] = {}
    for match in (routing.match, routing.backing, *routing.exposed_to[:_MOST_EXPOSURES]):
        if match and match.claim in model.claim_set and match.claim.disposition:
            choices.setdefault(match.claim, match.evidence)
    expected = model.properties if result.past.kind is Kind.VULNERABILITY else model.closing_claims
    cited = Counter(
        other.routing.claim
        for other in project.results.values()
        if other.ruling_state is RulingState.RATIFIED and other.past.kind is result.past.kind
        if other.routing.claim
    )
    usual = [claim for claim, _ in cited.most_common(_MOST_USUAL)]
    ranked = [each.claim for each in model.once(_index).rank(result.past.report.text)]
    alike = ([claim for claim in ranked if claim.closes is closes] for closes in (False, True))
    for claim in filter(None, chain(usual, *zip_longest(*alike), expected)):
        choices.setdefault(claim, "")
    return list(islice(choices.items(), _CHOICES))


def _index(model: ThreatModel) -> ClaimIndex:
    return ClaimIndex((*model.properties, *model.closing_claims))


def _changed_words(project: ReviewedProject, past: PastReport) -> Iterator[Json]:
    ruling = by_report(project.dataset, project.dataset.rulings)[past.id]
    changes = Changes.since(ruling.weighed_against, project.model)
    for old in ruling.claims:
        new = changes.successors.get(old)
        yield {"passage": new and new.id, "words": word_diff(old.text, new.text if new else "")}
