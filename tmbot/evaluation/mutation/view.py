"""The mutation tier as text and JSON, and its cases as files."""

from collections.abc import Iterator

from tmbot.base.data import to_json
from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.text import counted, squeeze
from tmbot.evaluation.mutation.case import Case
from tmbot.evaluation.mutation.trial import Fate, Mutation, Trial
from tmbot.views.shapes import model_json, outcome_json

EXPECTED = "expected.json"

_RESULTS = {Outcome.PASS: "passed", Outcome.FAIL: "failed", Outcome.NOT_MEASURED: "measured nothing"}


def mutation_json(mutation: Mutation) -> dict[str, object]:
    return {
        "schema_version": 1,
        **outcome_json(mutation.outcome),
        "model": model_json(mutation.model),
        "counts": {fate: len(mutation.of(fate)) for fate in Fate},
        "proven_rules": mutation.proven_rules,
        "mutants": [
            {
                "name": trial.mutant.name,
                "description": trial.mutant.description,
                "verdict": trial.fate,
                "expected": sorted(trial.expected or trial.mutant.owners),
                "fired": sorted(trial.fired),
                "reason": trial.skipped or None,
            }
            for trial in mutation.trials
        ],
    }


def mutation_text(mutation: Mutation) -> str:
    """Failures come last, where a terminal leaves them in view."""
    width = max(len(trial.mutant.name) for trial in mutation.trials)
    lines = []
    for fate in (Fate.NOT_APPLICABLE, Fate.CAUGHT, Fate.SPILLED, Fate.SURVIVED):
        if trials := mutation.of(fate):
            lines.append(f"{_name(fate).capitalize()} ({len(trials)})")
            lines += [line for trial in trials for line in _lines(trial, width)] + [""]
    tally = ", ".join(f"{len(mutation.of(fate))} {_name(fate)}" for fate in Fate)
    model, proven = mutation.model, counted(len(mutation.proven_rules), "rule")
    verdict_line = f"Mutation of {model.path} ({model.dialect}) {_RESULTS[mutation.outcome]}"
    return "\n".join([*lines, f"{verdict_line}: {tally}; {proven} shown to fire."])


def case_files(trial: Trial, case: Case) -> dict[str, bytes]:
    """A case that has a past is two folders, `base` and `head`."""
    errors = {finding.rule for finding in trial.findings if finding.severity is Severity.ERROR}
    earlier = case.base or case.commit
    expected = {
        "schema_version": 1,
        "description": trial.mutant.description,
        "model": case.path,
        "layout": _layout(case),
        "expected_failures": sorted(trial.expected & errors),
        "expected_findings": sorted(trial.expected),
    }
    sides = {"base/": earlier, "head/": case.files} if earlier else {"": case.files}
    files = {side + path: content for side, contents in sides.items() for path, content in contents.items()}
    return files | {EXPECTED: to_json(expected).encode()}


def _layout(case: Case) -> str:
    layouts = {"dependency": case.dependency, "change": case.base, "commits": case.commit}
    return next((name for name, applies in layouts.items() if applies), "files")


def _name(fate: Fate) -> str:
    return fate.replace("-", " ")


def _lines(trial: Trial, width: int) -> Iterator[str]:
    yield f"  {trial.mutant.name:<{width}}  {trial.skipped or ', '.join(sorted(trial.expected))}"
    if trial.fate in (Fate.SURVIVED, Fate.SPILLED):
        yield f"      {trial.mutant.description}."
        yield from (f"      {rule} did not fire." for rule in sorted(trial.expected - trial.fired))
        others = {finding.rule: finding for finding in trial.findings if finding.rule not in trial.expected}
        yield from (f"      {rule} fired too: {squeeze(each.message)}" for rule, each in others.items())
