"""From no model to a validated draft: generate, mend what is safe to mend, and send the rest back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tmbot.authoring.drafting import backtest
from tmbot.authoring.drafting.generator import Assignment, Files, Generator, Repair
from tmbot.authoring.generator_kinds import REPAIR_ATTEMPTS
from tmbot.base.errors import InputError, StageError
from tmbot.base.finding import Finding, Severity
from tmbot.base.outcome import Outcome
from tmbot.base.progress import Progress, silent
from tmbot.base.text import decode
from tmbot.base.tree import EditedTree, Tree
from tmbot.model.claim import Claim
from tmbot.model.companions import EXPORT, PROSE, SIDECAR
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Dialect
from tmbot.rules.fixes import fix_model
from tmbot.rules.validation import Severities, Validation, validate
from tmbot.sidecar.deriving import derive_sidecar
from tmbot.triage.gate import CloseStatus, gate

__all__ = ["Assignment", "Draft", "Drafter", "Generator"]

# Companions that are in the repository belong to another model.
_CLEARED: Mapping[str, bytes | None] = dict.fromkeys((SIDECAR, "threat-model.yml", EXPORT))


@dataclass(frozen=True)
class Draft:
    generator: str
    files: Mapping[str, str]  # by name
    tree: Tree  # the repository with the draft in it
    model: ThreatModel
    validation: Validation
    fixed: int = 0  # findings that were mended without the generator
    repairs: int = 0  # times that it went back to the generator
    notes: tuple[str, ...] = ()

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(self.validation.of(Severity.ERROR))

    @property
    def outcome(self) -> Outcome:
        return Outcome.FAIL if self.errors else Outcome.PASS

    @property
    def closing(self) -> list[Claim]:
        """The claims that would close a report as they stand, though no maintainer has read them."""
        model = self.model
        return [one for one in model.claims if one.closes and gate(model, one) is not CloseStatus.ESCALATED]


@dataclass(frozen=True)
class Drafter:
    generator: Generator
    repair_attempts: int = REPAIR_ATTEMPTS

    def draft(
        self, assignment: Assignment, severities: Severities | None = None, progress: Progress = silent
    ) -> Draft:
        """The attempt with the fewest errors. Raises StageError if the first one gives no draft."""
        checker = _Checker(self.generator.name, assignment.tree, severities or {})
        attempts = self.repair_attempts if self.generator.can_repair else 0
        progress("Drafting", 0, attempts + 1)
        written = self.generator.write(assignment)
        best, repairs = checker.finish(written), 0
        while best.errors and repairs < attempts:
            repairs += 1
            progress("Drafting", repairs, attempts + 1)
            try:
                rewritten = self.generator.write(assignment, Repair(repairs, written, best.errors))
                repaired = checker.finish(rewritten)
            except StageError as error:
                return replace(
                    best, repairs=repairs, notes=(*best.notes, f"Repair {repairs} failed: {error}")
                )
            if len(repaired.errors) <= len(best.errors):
                written, best = rewritten, repaired
        return replace(best, repairs=repairs)


@dataclass(frozen=True)
class _Checker:
    generator: str
    original: Tree
    severities: Severities

    def finish(self, written: Files) -> Draft:
        try:
            return self._finish({name: decode(content, name) for name, content in written.items()})
        except InputError as error:
            raise StageError(f"the generator's draft cannot be read: {error}") from error

    def _finish(self, files: dict[str, str]) -> Draft:
        if backtest.MARK in files[PROSE]:
            note = backtest.note_for(read_model(self._tree(files), PROSE))
            files[PROSE] = files[PROSE].replace(backtest.MARK, note)
        draft = self._checked(files)
        if SIDECAR in files or draft.errors or draft.model.dialect is not Dialect.SPEC:
            return draft
        derived = self._checked({**draft.files, SIDECAR: derive_sidecar(draft.model).text})
        if derived.errors:
            note = (
                "The prose says too little for a valid sidecar; `tmbot model sidecar` lists what is missing."
            )
            return replace(draft, notes=(note,))
        return replace(derived, fixed=draft.fixed)

    def _checked(self, files: Mapping[str, str]) -> Draft:
        edited, mended = fix_model(self._tree(files), PROSE, self.severities)
        files = {name: edited[name].decode() if name in edited else text for name, text in files.items()}
        tree = self._tree(files)
        model = read_model(tree, PROSE)
        return Draft(self.generator, files, tree, model, validate(model, tree, self.severities), len(mended))

    def _tree(self, files: Mapping[str, str]) -> Tree:
        return EditedTree(
            self.original, {**_CLEARED, **{name: text.encode() for name, text in files.items()}}
        )
