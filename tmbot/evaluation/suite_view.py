"""The suite's results as text, Markdown and JSON."""

from collections.abc import Iterator

from tmbot.authoring.drafting.view import draft_summary
from tmbot.base.data import to_json
from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.text import counted, squeeze
from tmbot.evaluation.backtest_view import backtest_json, backtest_verdict
from tmbot.evaluation.suite import ProjectResult, SuiteResult
from tmbot.views.page import PageSection, aligned, as_markdown
from tmbot.views.shapes import outcome_json

SCORECARD, SUMMARY = "scorecard.json", "summary.md"
_WIRING_CHECK = "Wiring check: the stub answers with goldens and labels, so nothing here is a measurement."
_MOST_ERRORS = 10


def suite_files(suite: SuiteResult) -> dict[str, str | bytes]:
    """By name."""
    models = {
        f"{result.name}/{name}": content for result in suite.results for name, content in result.files.items()
    }
    return {SCORECARD: to_json(suite_json(suite)), SUMMARY: suite_markdown(suite), **models}


def suite_json(suite: SuiteResult) -> dict[str, object]:
    return {
        "schema_version": 1,
        "timestamp": suite.timestamp,
        "runner": "subprocess" if suite.generator == "command" else suite.generator or "stub",
        "wiring_check": not suite.generator,
        "outcome": suite.outcome,
        "overall_ok": suite.outcome is Outcome.PASS,
        "results": [_project_json(result) for result in suite.results],
    }


def suite_text(suite: SuiteResult) -> str:
    lines = [_setting(suite)]
    for result in suite.results:
        lines += ["", f"{result.name}: {result.outcome}"]
        lines += aligned(_stages(result).items(), indent="  ")
        lines += [f"  - {squeeze(remark)}" for remark in _remarks(result)]
    return "\n".join([*lines, "", _verdict(suite)])


def suite_markdown(suite: SuiteResult) -> str:
    columns = ["Project", "Result", *_stages(suite.results[0])]
    rows = [[result.name, result.outcome, *_stages(result).values()] for result in suite.results]
    summary = PageSection(_verdict(suite), [_setting(suite)], [columns, *rows])
    remarks = (PageSection(result.name, list(_remarks(result))) for result in suite.results)
    return as_markdown([summary, *(section for section in remarks if section.lines)])


def _project_json(result: ProjectResult) -> dict[str, object]:
    errors = _messages(result, Severity.ERROR)
    return {
        "name": result.name,
        **outcome_json(result.outcome),
        "error": result.error or None,
        "draft": draft_summary(result.draft) | {"files": [f"{result.name}/{name}" for name in result.files]}
        if result.draft
        else None,
        "validation": {
            "present": bool(result.validation),
            "ok": bool(result.validation) and not errors,
            "errors": errors,
            "warnings": _messages(result, Severity.WARNING),
        },
        "backtest": backtest_json(result.backtest) if result.backtest else None,
        "judge": result.judgement.as_json() if result.judgement else None,
    }


def _messages(result: ProjectResult, severity: Severity) -> list[str]:
    return [
        f"{one.rule}: {one.message}" for one in (result.validation.of(severity) if result.validation else ())
    ]


def _stages(result: ProjectResult) -> dict[str, str]:
    counts = (counted(len(_messages(result, one)), one) for one in (Severity.ERROR, Severity.WARNING))
    backtest = result.backtest
    return {
        "Validation": ", ".join(counts) if result.validation else "no model",
        "Backtest": backtest_verdict(backtest) if backtest else "not run",
        "Agreement": str(backtest.agreement) if backtest else "not measured",
        "Judge": f"{result.judgement.verdict}: {result.judgement.summary}" if result.judgement else "not run",
    }


def _remarks(result: ProjectResult) -> Iterator[str]:
    if result.error:
        yield result.error
    if result.draft:
        yield from result.draft.notes
        if result.draft.repairs:
            yield f"The draft went back to its generator {counted(result.draft.repairs, 'time')}."
        if result.backtest:
            yield f"The predictions are from {result.backtest.predictions.source}."
    yield from _messages(result, Severity.ERROR)[:_MOST_ERRORS]
    if result.backtest:
        yield from (
            f"{one.item.id} is VALID, and was closed as {one.label}." for one in result.backtest.violations
        )
        yield from result.backtest.notes


def _setting(suite: SuiteResult) -> str:
    return f"The models are by the {suite.generator} generator." if suite.generator else _WIRING_CHECK


def _verdict(suite: SuiteResult) -> str:
    passed = sum(result.outcome is Outcome.PASS for result in suite.results)
    caveat = "" if suite.generator else ", as a wiring check only"
    return f"{passed} of {counted(len(suite.results), 'project')} passed{caveat}."
