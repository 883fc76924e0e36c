"""A repeated replay as text, as replay-summary.md and as replay-scorecard.json."""

from collections.abc import Iterator

from tmbot.base.data import to_json
from tmbot.base.outcome import Outcome
from tmbot.base.text import counted
from tmbot.evaluation.corpus import PREDICTIONS, predictions_jsonl
from tmbot.evaluation.replay import WIRING_CHECK, RepeatedReplay, ReplayEvaluation, Stability
from tmbot.history.score import Result
from tmbot.history.score_json import history_json, predictions_of
from tmbot.views.page import PageSection, aligned, as_markdown
from tmbot.views.shapes import outcome_json

SCORECARD, SUMMARY = "replay-scorecard.json", "replay-summary.md"

_VERDICTS = {
    Outcome.PASS: "passed",
    Outcome.FAIL: "failed",
    Outcome.ERROR: "could not finish",
    Outcome.NOT_MEASURED: "measured nothing",
}


def replay_files(evaluation: ReplayEvaluation) -> dict[str, str]:
    files = {SCORECARD: to_json(replay_json(evaluation)), SUMMARY: replay_markdown(evaluation)}
    marks = {"wiring_check": True} if evaluation.is_wiring_check else {}
    for project in evaluation.projects:
        for repeat, score in enumerate(project.passes):
            lines = predictions_jsonl(predictions_of(score), **marks)
            files[f"{project.name}/repeat-{repeat}/{PREDICTIONS}"] = lines
    return files


def replay_json(evaluation: ReplayEvaluation) -> dict[str, object]:
    first = evaluation.projects[0]
    return {
        "schema_version": 1,
        "timestamp": evaluation.timestamp,
        "runner": evaluation.runner,
        "wiring_check": evaluation.is_wiring_check,
        "notes": _caveats(evaluation),
        "repeats": len(first.passes),
        "cry_wolf_threshold": first.headline.cry_wolf_threshold,
        "outcome": evaluation.outcome,
        "overall_ok": evaluation.outcome is Outcome.PASS,
        "results": [_project_json(project) for project in evaluation.projects],
    }


def replay_text(evaluation: ReplayEvaluation) -> str:
    lines = [_setting(evaluation), *_caveats(evaluation)]
    for project in evaluation.projects:
        lines += ["", f"{project.name}: {_VERDICTS[project.outcome]}"]
        lines += aligned(_figures(project).items(), indent="  ")
        lines += [f"  - {remark}" for remark in _remarks(project)]
    return "\n".join([*lines, "", _verdict(evaluation)])


def replay_markdown(evaluation: ReplayEvaluation) -> str:
    columns = ["Project", "Result", *_figures(evaluation.projects[0])]
    rows = [
        [project.name, _VERDICTS[project.outcome], *_figures(project).values()]
        for project in evaluation.projects
    ]
    summary = PageSection(
        _verdict(evaluation), [*_caveats(evaluation), _setting(evaluation)], [columns, *rows]
    )
    remarks = (PageSection(project.name, list(_remarks(project))) for project in evaluation.projects)
    return as_markdown([summary, *(section for section in remarks if section.lines)])


def _project_json(project: RepeatedReplay) -> dict[str, object]:
    headline = history_json(project.headline)
    stability = {each.commonest.past.id: each.share.value for each in project.stabilities}
    return {
        "name": project.name,
        **outcome_json(project.outcome),
        "episodes": headline["n_episodes"],
        "headline": headline,
        "repeats": [history_json(score) for score in project.passes],
        "all_repeats_ok": all(score.outcome is Outcome.PASS for score in project.passes),
        "min_stability": min(filter(None, stability.values()), default=None),
        "stability": stability,
        "unstable_reports": [each.commonest.past.id for each in project.unstable],
        **({"error": project.headline.error} if project.headline.error else {}),
    }


def _setting(evaluation: ReplayEvaluation) -> str:
    first = evaluation.projects[0]
    threshold = f"cry-wolf threshold {first.headline.cry_wolf_threshold:g}"
    return f"Reader: {evaluation.runner}; {counted(len(first.passes), 'repeat')}; {threshold}."


def _verdict(evaluation: ReplayEvaluation) -> str:
    caveat = " (wiring check)" if evaluation.is_wiring_check else ""
    return f"Replay {_VERDICTS[evaluation.outcome]}{caveat}."


def _caveats(evaluation: ReplayEvaluation) -> list[str]:
    return [WIRING_CHECK] if evaluation.is_wiring_check else []


def _figures(project: RepeatedReplay) -> dict[str, str]:
    score = project.headline
    rates = {
        "Kept open": score.catch,
        "Backed": score.backed,
        "Cry-wolf": score.cry_wolf,
        "Controls closed": score.controls_closed,
    }
    passed = sum(each.outcome is Outcome.PASS for each in project.passes)
    figures = {name: str(score.if_measured(rate)) for name, rate in rates.items()}
    return figures | {"Repeats passed": f"{passed} of {len(project.passes)}"}


def _remarks(project: RepeatedReplay) -> Iterator[str]:
    headline, results = project.headline, [result for score in project.passes for result in score.results]
    for heading, found in (
        ("Wrongly closed", (result for result in results if result.is_miss)),
        ("Cried wolf", (result for result in results if result.cries_wolf)),
    ):
        yield from dict.fromkeys(f"{heading}: {_routing(result)}" for result in found)
    yield from map(_instability, project.unstable)
    if headline.error:
        yield f"Incomplete: {headline.error}"
    elif headline.unmeasured_because:
        yield f"Not measured: {headline.unmeasured_because}."
    yield from headline.notes


def _routing(result: Result) -> str:
    claim = result.routing.claim
    cited = f"by {claim.place}, “{claim.title}”" if claim else "citing no claim"
    return f"{result.past.id} as {result.routing.label}, {cited}"


def _instability(stability: Stability) -> str:
    answers = ", ".join(f"{count} × {answer}" for answer, count in stability.answers.most_common())
    return f"Unstable: {stability.commonest.past.id} ({answers})"
