"""What an agent can do with a project. It reads and proposes: nothing here confirms, or edits the model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tmbot.authoring.proposing import Proposer
from tmbot.authoring.proposing.rewording import EXCERPT, HOW_TO_WORD, chosen, excerpts, reworded
from tmbot.authoring.proposing.view import offer_json
from tmbot.base import limits
from tmbot.base.data import Data, to_json
from tmbot.base.errors import InputError
from tmbot.base.target import Target
from tmbot.base.tree import EditedTree
from tmbot.config import read_config
from tmbot.fixing import patch_of
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.loading import load_dataset
from tmbot.history.readings import digest_of
from tmbot.history.recording import awaiting, save, to_store
from tmbot.history.replay import blinded
from tmbot.job import JobOptions, Need, run_job
from tmbot.model.claim import Claim
from tmbot.model.correcting import record_passages
from tmbot.model.passages_view import passage_json
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.render.report.parts import view_of
from tmbot.render.report.verdict import verdict
from tmbot.scorecard import Stage
from tmbot.triage.checking import check_reading
from tmbot.triage.llm_prompt import HOW_TO_READ, Listing, tag_of
from tmbot.triage.passages import DISPOSITIONS, KINDS, check_passages
from tmbot.triage.quotations import with_headings
from tmbot.triage.reading import Reading, Report
from tmbot.triage.router import route
from tmbot.triage.view import routing_json
from tmbot.views.shapes import Json

_PAGE = 40_000  # characters; agents cut a longer result, or set it aside in a file
_CLAIM_KEYS = ("id", "path", "line", "kind", "disposition", "certainty", "headings")
_HOW_TO_CLASS = (
    f"A passage's `kind` is one of:\n{KINDS}\nA closing passage's `disposition` is one of:\n{DISPOSITIONS}"
)


@dataclass(frozen=True)
class AgentTools:
    """As it is on disk now. Make a new one for each call, since the agent may edit between them."""

    target: Target
    model: ThreatModel
    history: str  # the dataset's path within the repository

    def claims(self, every_passage: bool, offset: int) -> Json:
        claims = self.model.passages if every_passage else Listing.whole(self.model).claims
        page = _page(map(self._claim_json, claims[offset:]))
        end = offset + len(page)
        guidance = {"how_to_read": _HOW_TO_CLASS if every_passage else HOW_TO_READ} if not offset else {}
        return {**guidance, "claims": page, "next_offset": end if end < len(claims) else None}

    def unread_reports(self, limit: int, offset: int) -> Json:
        """Under names that, like their order, say nothing of how they ended."""
        waiting = {_name_of(each.past): blinded(each.past) for each in awaiting(self.model, self._dataset)}
        shown = list(waiting.items())[offset : offset + limit]
        reports = ({"report_id": name, "title": each.title, "body": each.body} for name, each in shown)
        return {"unread": len(waiting), "reports": _page(reports)}

    def record_reading(self, report_id: str, answer: Mapping[str, Any], reader: str) -> Json:
        copies = [past for past in self._dataset.reports if _name_of(past) == report_id]
        if not copies:
            raise InputError(
                f"there is no report `{report_id}`", remedy="Take an id from `get_unread_reports`."
            )
        reading = self._checked(answer, blinded(copies[0]))
        stored = [to_store(past, reading, reader, self.model) for past in copies]
        file = save(self.target.folder.locate(self.history), stored)
        return self._routed(reading, reader) | {"recorded_in": self._shown(file)}

    def route_reading(self, report: Report, answer: Mapping[str, Any], reader: str) -> Json:
        """A new report may be unpublished, so nothing of it is written."""
        if len(report.text) > limits.REPORT_CHARACTERS:
            problem = f"the report is longer than the limit of {limits.REPORT_CHARACTERS:,} characters"
            raise InputError(problem, remedy="Leave out logs and attachments.")
        return self._routed(self._checked(answer, report), reader) | {"recorded_in": None}

    def record_passages(self, said: Iterable[Mapping[str, Any]], reader: str) -> Json:
        accepted, refused = check_passages(self.model, said, reader)
        if accepted:
            record_passages(self.target.folder, self.model, accepted)
        return {
            "accepted": [reading.passage.id for reading in accepted],
            "refused": refused,
            "recorded_in": CORRECTIONS_PATH if accepted else None,
        }

    def try_edit(self, old: str, new: str, path: str) -> Json:
        """As a pull request with that edit would be judged."""
        tree, path = self.target.tree, path or self.model.path
        if path not in self.model.paths:
            remedy = f"Its files are: {', '.join(self.model.paths)}."
            raise InputError(f"`{path}` is not a file of the threat model", remedy=remedy)
        text = tree.read_text(path)
        if (count := text.count(old)) != 1 or not old:
            remedy = "Copy it from the file, with enough around it to be there exactly once."
            raise InputError(f"`old_text` is there {count if old else 0:,} times", place=path, remedy=remedy)
        edited = EditedTree(tree, {path: text.replace(old, new).encode(errors="replace")})
        options = JobOptions(base=tree, needs={Stage.RETRIEVAL: Need.OFF}, names_commit=False)
        assessments = run_job(self.target._replace(tree=edited), options).assessments
        assessment = next(
            (each for each in assessments if each.model.path == self.model.path), assessments[0]
        )
        change = view_of(Stage.CHANGE).as_json(assessment) or {}
        results = assessment.history.results if assessment.history else ()
        return {
            "verdict": f"Threat model {verdict(assessment)}",
            "history": view_of(Stage.HISTORY).summary(assessment),
            **{key: change[key] for key in ("needs_review", "claims", "flips", "new_misses", "exposures")},
            "new_findings": change["findings"]["new"],
            "outdated_readings": sum(result.reading_is_outdated for result in results),
        }

    def propose(self, wordings: Iterable[Mapping[str, Any]], writer: str) -> Json:
        """tmbot's own proposals, with the reports behind them; or those that the agent has reworded."""
        tree = self.target.tree
        proposer = Proposer(tree, self.model, self._dataset, read_config(tree).severities)
        offer = proposer.offer()
        by_id = {str(words.get("id")): words for words in wordings}
        if by_id:
            drafts = offer.proposals
            offer = proposer.write([reworded(chosen(drafts, name), by_id[name], writer) for name in by_id])
            return offer_json(offer, patch_of(tree, offer.edited.files))
        shown = offer_json(offer, "")
        most = max(_PAGE // (2 * EXCERPT * max(len(offer.proofs), 1)), 1)
        proposals = [
            {**entry, "reports": excerpts(proposal.reports)[-most:]}
            for entry, proposal in zip(shown["proposals"], offer.proposals, strict=True)
        ]
        return {"how_to_word": HOW_TO_WORD, "proposals": proposals, "left": shown["left"]}

    @cached_property
    def _dataset(self) -> Dataset:
        return load_dataset(self.target.tree, self.history)

    def _claim_json(self, claim: Claim) -> Json:
        whole = passage_json(self.model, claim)
        shown = {"tag": tag_of(claim), "context": claim.context, "text": with_headings(claim)}
        return {
            key: value for key, value in ({key: whole[key] for key in _CLAIM_KEYS} | shown).items() if value
        }

    def _checked(self, answer: Mapping[str, Any], report: Report) -> Reading:
        claims = {claim.id: claim for claim in self.model.passages}
        reading = check_reading(Data("the reading", dict(answer)), report, claims)
        if reading.failure:
            raise InputError(
                f"this reading cannot be used: {reading.failure}", remedy="Mend it, and send it again."
            )
        return reading

    def _routed(self, reading: Reading, reader: str) -> Json:
        return routing_json(self.model, route(self.model, reading), reader)

    def _shown(self, file: Path) -> str:
        return file.resolve().relative_to(self.target.folder.root).as_posix()


def _name_of(past: PastReport) -> str:
    return f"report-{digest_of(blinded(past))}"


def _page(items: Iterable[Json]) -> Sequence[Json]:
    """At least one, and none cut."""
    page: list[Json] = []
    size = 0
    for item in items:
        size += len(to_json(item))
        if page and size > _PAGE:
            break
        page.append(item)
    return page
