"""The third step: the properties and exceptions that the past vulnerabilities call for."""

from dataclasses import replace

from tmbot.authoring.proposing import Proof, Proposal
from tmbot.authoring.wording import this_month
from tmbot.base.certainty import Certainty
from tmbot.base.errors import InputError
from tmbot.base.records import Record, optional, required
from tmbot.base.shapes import SOME_TEXT, TEXT, TEXTS
from tmbot.base.text import shorten
from tmbot.history.kind import Kind
from tmbot.history.ratifying import RulingDraft
from tmbot.history.score import State
from tmbot.model.correcting import PassageReading, with_readings
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.model.vocabulary import ClaimKind
from tmbot.review.edits import PendingEdit
from tmbot.review.project import ReviewedProject
from tmbot.review.reports import title_of
from tmbot.review.sitting import Saved, Sitting
from tmbot.sidecar.names import slug
from tmbot.views.shapes import Json


class _Said(Record):
    id = required(SOME_TEXT)
    title = optional(TEXT)
    words = optional(TEXT)
    reports = optional(TEXTS, about="Those of its group that break it.")


def proposals_json(sitting: Sitting, _: Record) -> Json:
    """Exceptions first, since each is for a miss. Then the largest groups."""
    project = sitting.project
    proofs = {proof.proposal.id: proof for proof in project.offer.proofs}
    proposals = sorted(_proposals(project), key=lambda one: (not one.narrows, -len(one.reports)))
    return {"items": [_item(one, proofs.get(one.id), project.model) for one in proposals]}


def proposing(sitting: Sitting, request: Record) -> PendingEdit:
    said, project = _Said(request.whole), sitting.project
    proposal = next((one for one in _proposals(project) if one.id == said.id), None)
    if not proposal:
        raise InputError(f"there is no proposal `{said.id}`", remedy="Reload the page.")
    proposer = project.proposer(replace(project.dataset, reports=()))  # the preview does the replay
    offer = proposer.write([proposal._replace(title=said.title, text=said.words)], this_month())
    saved = Saved("proposals", proposal.id, "the exception" if proposal.narrows else "the new property")
    edit = PendingEdit(saved, offer.edited.files, offer.edited.model)
    others = [proof for proof in project.offer.proofs if proof.proposal is not proposal]
    if not any(one.narrows for one in project.offer.proposals):  # an exception names its claim by its lines
        edit = edit._replace(still_offered=project.offer._replace(proofs=others))
    group = [past for past in proposal.reports if past.id in said.reports]
    if proposal.narrows:
        # A report that is merely open still wants a property, so its ruling goes and none takes its place.
        return edit._replace(forgotten=tuple(past for past in group if project.results[past.id].ruling_state))
    claim, edited = offer.proofs[0].claim, offer.edited
    if claim.certainty is Certainty.GUESSED:  # or the first step would ask what it is
        corrections = with_readings(edited.tree, edited.model, [PassageReading(claim, ClaimKind.PROPERTY)])
        edit = edit._replace(files={**edit.files, CORRECTIONS_PATH: corrections.encode()})
    return edit._replace(verdicts=tuple((past, RulingDraft(claims=(claim,))) for past in group))


def _proposals(project: ReviewedProject) -> list[Proposal]:
    """tmbot's own, and a blank for each vulnerability with no route that it has no words for."""
    worded = project.offer.proposals
    covered = {past.id for proposal in worded for past in proposal.reports}
    blanks = (
        Proposal(f"for-{slug(past.id)}", "", (past,))
        for past in project.dataset.of_kind(Kind.VULNERABILITY)
        if past.id not in covered and (result := project.results[past.id]).is_scored
        if result.state is State.NO_ROUTE
    )
    return [*worded, *blanks]


def _item(proposal: Proposal, proof: Proof | None, model: ThreatModel) -> Json:
    contradicted = proof.contradicts if proof else ()
    near = proposal.narrows or next(iter([*contradicted, *reversed(model.properties)]), None)
    return {
        "id": proposal.id,
        "title": proposal.title or shorten(proposal.text, 80) or f"A promise for {proposal.reports[0].id}",
        "done": False,
        "kind": proposal.kind,
        "name": proposal.title,
        "text": proposal.text,
        "near": near and near.id,
        "reports": [
            {
                "id": past.id,
                "title": title_of(past),
                "body": past.report.body,
            }
            for past in proposal.reports
        ],
        "lets_in": [result.past.id for result in proof.lets_in] if proof else [],
        "contradicts": [claim.title for claim in contradicted],
    }
