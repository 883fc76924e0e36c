"""The reader that asks a language model, and believes only what it can find in the claim and the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tmbot.base.certainty import Certainty
from tmbot.base.progress import Progress, silent
from tmbot.base.text import fold, shorten
from tmbot.llm.client import Llm
from tmbot.llm.prompt import Answer, Prompt
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage import llm_prompt
from tmbot.triage.llm_prompt import Listing
from tmbot.triage.ranking import ClaimIndex
from tmbot.triage.reading import Identity, Match, Reading, Report

_SHORTEST_QUOTE = 5  # letters and digits; fewer are found in any text
_TOO_LONG = "the report leaves no room for the model in the LLM's context. Raise the LLM context."
_NOTHING_TO_CITE = "The model has no claim that routes a report, so the LLM was not asked."

Citation = Mapping[str, str]


@dataclass(frozen=True)
class LlmReader:
    llm: Llm

    name = "llm"
    is_deterministic = False

    @property
    def identity(self) -> Identity:
        llm = self.llm.settings
        return Identity(f"{self.name}: {llm.model}", (llm.provider, llm.endpoint, llm.model, llm.context))

    def read(
        self, model: ThreatModel, reports: Sequence[Report], *, repeat: int = 0, progress: Progress = silent
    ) -> list[Reading]:
        whole = Listing.whole(model)
        if not whole.by_id:
            return [Reading(notes=(_NOTHING_TO_CITE,)) for _ in reports]
        index = ClaimIndex(whole.claims)
        cases = [self._fit(_Case(report, whole), index) for report in dict.fromkeys(reports)]
        asked = [case for case in cases if case.listing.by_id]
        answers = self.llm.ask_all([case.prompt(repeat) for case in asked], progress, "Reading reports")
        readings = {case.report: case.reading(answer) for case, answer in zip(asked, answers, strict=True)}
        # A report is never cut: the part left out could be what makes it real.
        return [readings.get(report, Reading(failure=_TOO_LONG)) for report in reports]

    def _fit(self, case: "_Case", index: ClaimIndex) -> "_Case":
        """The case, with only the claims most like its report if they do not all fit."""
        if self.llm.room_after(case.prompt()) >= 0:
            return case
        room = self.llm.room_after(replace(case, listing=Listing(())).prompt()) - llm_prompt.HEADING_TOKENS
        alike = [ranked.claim for ranked in index.rank(case.report.text)]
        ranking = dict.fromkeys([*alike, *case.listing.claims])
        citable_first = sorted(ranking, key=lambda claim: claim.disposition is None)
        kept = Listing.of(llm_prompt.fitting(citable_first, room))
        note = (
            f"The model is too long for the LLM's context, so it saw the {len(kept.claims):,} "
            f"best-ranked of {len(case.listing.claims):,} claims."
        )
        return _Case(case.report, kept, truncation=note)


@dataclass(frozen=True)
class _Case:
    report: Report
    listing: Listing
    truncation: str = ""  # what was left out of the listing, if anything was

    def prompt(self, repeat: int = 0) -> Prompt:
        material = llm_prompt.material(self.listing, self.report)
        return Prompt(llm_prompt.INSTRUCTIONS, material, llm_prompt.SCHEMA, repeat, objection=self._objection)

    def reading(self, answer: Answer) -> Reading:
        reading = Reading(failure=answer.failure) if answer.failure else self._cited(answer)
        return replace(reading, notes=(self.truncation,), truncated=True) if self.truncation else reading

    def _cited(self, answer: Answer) -> Reading:
        doubtful = self._matches(answer.value["doubtful"])
        doubted = {match.claim for match in doubtful if match.claim.closes}
        # A closing claim that is in both lists is in doubt, and doubt never closes.
        applies = tuple(
            match for match in self._matches(answer.value["applies"]) if match.claim not in doubted
        )
        exposed_to = tuple(match for match in doubtful if match.claim.closes)
        return Reading(applies, exposed_to, certainty=Certainty.READ)

    def _objection(self, value: Mapping[str, Any]) -> str:
        """One false citation voids the answer. Dropping it instead could turn a close into a catch."""
        report = fold(self.report.text)
        for citation in (*value["applies"], *value["doubtful"]):
            claim = self._claim(citation)
            if claim is None:
                return "the LLM cited a claim that is not in the model"
            if not _is_quote(citation["claim_quote"], fold(f"{claim.context} {claim.text}")):
                return f"the LLM quoted words that are not in the claim at {claim.place}"
            if not _is_quote(citation["report_quote"], report):
                return "the LLM quoted words that are not in the report"
        return ""

    def _matches(self, citations: Sequence[Citation]) -> list[Match]:
        return [
            Match(claim, _evidence(citation), Certainty.READ)
            for citation in citations
            if (claim := self._claim(citation))
        ]

    def _claim(self, citation: Citation) -> Claim | None:
        return self.listing.by_id.get(fold(citation["claim"]).upper())


def _is_quote(quote: str, folded_source: str) -> bool:
    """Case, spacing and punctuation are forgiven, since models tidy them as they copy."""
    folded = fold(quote)
    return folded in folded_source and len(folded) >= min(_SHORTEST_QUOTE, len(folded_source))


def _evidence(citation: Citation) -> str:
    report, claim, why = (shorten(citation[key], 240) for key in ("report_quote", "claim_quote", "why"))
    return f"The report says “{report}”, and the claim “{claim}”. {why}".strip()
