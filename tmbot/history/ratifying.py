"""From what a maintainer says of a report to a ruling that can be remembered."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tmbot.base.errors import InputError, suggestion
from tmbot.base.files import write_file
from tmbot.base.place import Place
from tmbot.base.shapes import as_choice
from tmbot.base.stored import locked
from tmbot.base.text import fold, shorten
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.loading import local_folder, rulings_beside, rulings_path
from tmbot.history.recall import Changes, recall
from tmbot.history.replay import by_report
from tmbot.history.rulings import RulingKind, StoredRuling, rulings_json
from tmbot.history.score import RulingState, in_words
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.triage.router import Routing

_MOST_OFFERED = 12


@dataclass(frozen=True)
class RulingDraft:
    standing: RulingKind = RulingKind.RATIFIED
    claims: tuple[Claim, ...] = ()
    disposition: str = ""
    reason: str = ""

    @classmethod
    def agreeing_with(cls, routing: Routing, model: ThreatModel) -> "RulingDraft":
        if routing.claim in model.claim_set and routing.claim:
            return cls(claims=(routing.claim,))
        return cls(disposition=routing.label)


def to_ruling(past: PastReport, verdict: RulingDraft, model: ThreatModel) -> StoredRuling:
    if verdict.standing is not RulingKind.RATIFIED and not verdict.reason:
        problem = f"a report that is {in_words(verdict.standing)} counts in no rate, so it needs a reason"
        raise InputError(problem, remedy="Give one with --reason.")
    weighed = tuple(claim for claim in model.claims if claim.disposition)
    return StoredRuling(
        past.id, verdict.standing, verdict.claims, verdict.disposition, verdict.reason, weighed
    )


def with_rulings(dataset: Dataset, rulings: Iterable[tuple[StoredRuling, PastReport]]) -> Dataset:
    for ruling, past in rulings:
        dataset = replace(dataset, rulings=(*without_ruling(dataset, past).rulings, ruling))
    return dataset


def with_stored_rulings(path: Path, dataset: Dataset) -> Dataset:
    """The dataset that was read from this path, with the rulings that are there now."""
    return replace(dataset, rulings=rulings_beside(*local_folder(path)))


def changing_rulings(path: Path, dataset: Dataset, change: Callable[[Dataset], Dataset]) -> None:
    """The rulings are read again under their lock, so that one made meanwhile is not lost."""
    file = rulings_path(path)
    with locked(file.parent):
        write_file(file, rulings_json(change(with_stored_rulings(path, dataset)).rulings))


def renewal_of(dataset: Dataset, past: PastReport, model: ThreatModel) -> RulingDraft:
    """The report's ruling as it was, on the claims that its own have become."""
    remedy = f"Rule on it with `tmbot history ratify {past.id}`."
    if not (ruling := by_report(dataset, dataset.rulings).get(past.id)):
        raise InputError(f"there is no ruling on `{past.id}` to renew", place=dataset.origin, remedy=remedy)
    applied = recall(ruling, past.report, Changes.since(ruling.weighed_against, model))
    if applied.ruling_state is RulingState.LOST:
        raise InputError(f"the ruling on `{past.id}` cannot be renewed. {applied.note}", remedy=remedy)
    claims = tuple(match.claim for match in applied.reading.applies)
    return RulingDraft(ruling.standing, claims, ruling.disposition, ruling.reason)


def without_ruling(dataset: Dataset, past: PastReport) -> Dataset:
    others = (ruling for ruling in dataset.rulings if ruling.id.casefold() not in past.ids)
    return replace(dataset, rulings=tuple(others))


def report_named(dataset: Dataset, name: str) -> PastReport:
    for past in dataset.reports:
        if name.strip().casefold() in past.ids:
            return past
    remedy = suggestion(name, (past.id for past in dataset.reports)) or "`tmbot history fetch` refreshes it."
    raise InputError(f"there is no report `{name}`", place=dataset.origin, remedy=remedy)


def property_at(model: ThreatModel, where: str) -> Claim:
    """`where` is any line of the claim, as `7` or `FILE:7`, or its name."""
    return _claim_at(
        model, where, [c for c in model.claims if c.disposition is Disposition.VALID], "property"
    )


def closing_claim_at(model: ThreatModel, where: str) -> Claim:
    return _claim_at(model, where, [claim for claim in model.claims if claim.closes], "closing claim")


def disposition_named(model: ThreatModel, text: str) -> str:
    """A standard disposition, which stays readable if the model's own table changes, or else its label."""
    own = model.label(text)
    if disposition := as_choice(text, Disposition) or (own and own.disposition):
        return disposition.value
    if own:
        return own.text
    known = list(dict.fromkeys((*Disposition, *(label.text for label in model.labels))))
    remedy = suggestion(text, known) or f"The dispositions are: {', '.join(known)}."
    raise InputError(f"`{text}` is not a disposition of this model", remedy=remedy)


def _claim_at(model: ThreatModel, where: str, candidates: Sequence[Claim], noun: str) -> Claim:
    path = next((path for path in model.paths if where.strip().startswith(f"{path}:")), model.path)
    line = where.strip().removeprefix(f"{path}:").partition("-")[0]
    if not (line.isdecimal() and len(line) < 10):
        named = [claim for claim in candidates if claim.name and fold(claim.name) == fold(where)]
        if len(named) == 1:
            return named[0]
        problem = f"{'more than one' if named else 'no'} {noun} is named `{where}`"
        raise InputError(problem, place=model.path, remedy=_offer(model, named or candidates))
    if covering := [
        claim for claim in candidates if claim.place.path == path and claim.place.covers(int(line))
    ]:
        return min(covering, key=lambda claim: claim.place.end_line - claim.place.line)
    nearest = sorted(candidates, key=lambda claim: abs(claim.place.line - int(line)))
    raise InputError(
        f"there is no {noun} on this line", place=Place(path, int(line)), remedy=_offer(model, nearest)
    )


def _offer(model: ThreatModel, claims: Iterable[Claim]) -> str:
    offered = sorted(list(claims)[:_MOST_OFFERED], key=lambda claim: claim.place)
    lines = "".join(
        f"\n  {model.where(one.place).removeprefix('line ')}: {shorten(one.name or one.text, 80)}"
        for one in offered
    )
    return f"Give the line of one, such as:{lines}" if offered else "The model has none, so add it first."
