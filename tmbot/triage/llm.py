"""The reader that asks an LLM."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tmbot.base.data import Data
from tmbot.base.errors import InputError
from tmbot.base.progress import Progress, silent
from tmbot.llm.client import Llm
from tmbot.llm.prompt import Answer, Prompt
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage import llm_prompt
from tmbot.triage.checking import check_reading
from tmbot.triage.llm_prompt import Listing
from tmbot.triage.quotations import Quotation
from tmbot.triage.ranking import ClaimIndex
from tmbot.triage.reading import Identity, Reading, Report

_TOO_LONG = "the report leaves no room for the model in the LLM's context. Raise the LLM context."
_NOTHING_TO_CITE = "The model has no claim that routes a report, so the LLM was not asked."
_MOST_SCREENED_AT_ONCE = 20  # in a longer list an LLM begins to overlook some


@dataclass(frozen=True)
class LlmReader:
    llm: Llm

    name = "llm"
    is_deterministic = False

    @property
    def identity(self) -> Identity:
        llm = self.llm.settings
        settings = (llm.provider, llm.endpoint, llm.model, llm.context, llm.reply_tokens, llm.effort)
        return Identity(f"{self.name}: {llm.model}", settings)

    def read(
        self, model: ThreatModel, reports: Sequence[Report], *, repeat: int = 0, progress: Progress = silent
    ) -> list[Reading]:
        whole = Listing.whole(model)
        if not whole.routes_anything:
            return [Reading(notes=(_NOTHING_TO_CITE,)) for _ in reports]
        index = ClaimIndex(whole.claims)
        cases = [self._fit(_Case(report, whole), index) for report in dict.fromkeys(reports)]
        asked = [case for case in cases if case.listing.routes_anything]
        answers = self.llm.ask_all([case.prompt(repeat) for case in asked], progress, "Reading reports")
        readings = {case.report: case.reading(answer) for case, answer in zip(asked, answers, strict=True)}
        # A report is never cut: the part left out could be what makes it real.
        found = []
        for report in reports:
            found.append(readings.get(report, Reading(failure=_TOO_LONG)))
            readings[report] = replace(found[-1], tokens=0)  # a second copy of a report costs nothing
        return found

    def screen(self, claims: Sequence[Claim], reports: Sequence[Report], progress: Progress) -> set[Report]:
        """The reports that one of a few claims might fit, in one call for many. In any doubt, all of them."""
        listing = Listing(tuple(claims))
        batches = list(self._batches(listing, reports))
        prompts = [_screening(listing, batch) for batch in batches]
        answers = self.llm.ask_all(prompts, progress, "Looking for what the new claims affect")
        return {
            report
            for batch, answer in zip(batches, answers, strict=True)
            for report in _named_by(answer, batch)
        }

    def _batches(self, listing: Listing, reports: Sequence[Report]) -> Iterator[list[Report]]:
        batch: list[Report] = []
        for report in reports:
            is_full = len(batch) == _MOST_SCREENED_AT_ONCE
            if batch and (is_full or self.llm.room_after(_screening(listing, [*batch, report])) < 0):
                yield batch
                batch = []
            batch.append(report)
        if batch:
            yield batch

    def _fit(self, case: "_Case", index: ClaimIndex) -> "_Case":
        """The case, with only the claims most like its report if they do not all fit."""
        if self.llm.room_after(case.prompt()) >= 0:
            return case
        room = self.llm.room_after(replace(case, listing=Listing(())).prompt())
        alike = [ranked.claim for ranked in index.rank(case.report.text)]
        ranking = dict.fromkeys([*alike, *case.listing.claims])
        routing_first = sorted(ranking, key=lambda claim: claim.disposition is None)
        kept = case.listing.only(llm_prompt.fitting(routing_first, room))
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
        prompt = Prompt(
            llm_prompt.INSTRUCTIONS,
            llm_prompt.material(self.report),
            llm_prompt.SCHEMA,
            repeat,
            shared=self.listing.material,
            is_lenient=True,
            is_private=self.report.is_private,
            objection=lambda value: self._checked(value).failure,
        )
        # A listing that was cut for one report is no use to another, and caching it costs extra.
        return replace(prompt, shared="", material=prompt.all_material) if self.truncation else prompt

    def reading(self, answer: Answer) -> Reading:
        reading = Reading(failure=answer.failure) if answer.failure else self._checked(answer.value)
        if self.truncation:
            reading = replace(reading, notes=(self.truncation, *reading.notes), truncated=True)
        return replace(reading, tokens=answer.tokens)

    def _checked(self, value: Mapping[str, Any]) -> Reading:
        try:
            return check_reading(Data("", value), self.report, self.listing.numbered)
        except InputError as error:
            return Reading(failure=f"the LLM's answer breaks the schema: {error.problem}")


def _screening(listing: Listing, reports: Sequence[Report]) -> Prompt:
    material = f"{listing.material}\n\n{llm_prompt.material(*reports)}"
    is_private = any(report.is_private for report in reports)
    return Prompt(llm_prompt.SCREENING, material, llm_prompt.SCREENING_SCHEMA, is_private=is_private)


def _named_by(answer: Answer, reports: Sequence[Report]) -> Sequence[Report]:
    if answer.failure:
        return reports
    quoted = [
        [report for report in reports if Quotation.find(entry["report_quote"], report.text)]
        for entry in (*answer.value["applies"], *answer.value["doubtful"])
    ]
    return [report for holders in quoted for report in holders] if all(quoted) else reports
