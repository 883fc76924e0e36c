"""What the tracking issue lists: advisories that are wrongly closed, and new ones that have no route."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from urllib.parse import quote

from tmbot.action.context import Context
from tmbot.action.patches import proposals_text
from tmbot.action.runner import StepOutput
from tmbot.base.digest import fingerprint
from tmbot.base.text import shorten
from tmbot.base.tree import Tree
from tmbot.github.checks import Level
from tmbot.github.comments import BODY_BYTES
from tmbot.github.tracking import TrackingIssue, has_issues
from tmbot.history.dataset import Dataset
from tmbot.history.score import Result, State
from tmbot.render.markdown import source_url
from tmbot.render.report.commands import command
from tmbot.render.report.parts import cited, titled
from tmbot.scorecard import Scorecard
from tmbot.views.escape import code, markdown

_TITLE = "The threat model does not cover every published advisory"
_MENDED = "The threat model now covers every advisory that was listed here.\n"
_ADVICE = (
    "**What to do next:** in a clone, {propose} drafts the words that are missing. "
    "Where tmbot has it wrong, say so with {review}."
)
_FOOTER = "<sub>tmbot keeps this list up to date, and closes the issue once it is empty.</sub>\n"
_SECTIONS = {
    State.CLOSED: (
        "Wrongly closed",
        "These are real vulnerabilities, and as tmbot reads the model it would turn their reports away.",
    ),
    State.NO_ROUTE: (
        "New, and not covered",
        "tmbot found no promise in the model that covers these.",
    ),
}
# Together these keep the body, with its marker, within GitHub's limit.
_MOST_TRACKED = 1_000
_MARKER_BYTES = 20 * _MOST_TRACKED
_SECTION_BYTES = 20_000


@dataclass(frozen=True)
class Refresh:
    committed: Dataset | None  # as the repository holds it; what is not in it is new
    fresh: Dataset


@dataclass(frozen=True)
class _Uncovered:
    model: str
    result: Result

    def key(self, advisory_id: str = "") -> str:
        return fingerprint(self.model, (advisory_id or self.result.past.id).casefold(), self.result.state)


def keep_tracking_issue(
    context: Context, tree: Tree, scorecard: Scorecard, refreshes: Mapping[str, Refresh], branch: str
) -> None:
    """`refreshes` is by the model's path."""
    committed = {model: refresh.committed for model, refresh in refreshes.items()}

    def whole_text(listed: Sequence[_Uncovered]) -> str:
        text, models = _text(listed, blob_url), {entry.model for entry in listed}
        for assessment in (each for each in scorecard.assessments if each.model.path in models):
            model = assessment.model
            propose, review = (markdown(command(assessment, name)) for name in ("model propose", "review"))
            text += f"\n\n{_ADVICE.format(propose=propose, review=review)}"
            room = BODY_BYTES - _MARKER_BYTES - len(text.encode())
            if offered := proposals_text(tree, model, refreshes[model.path].fresh, room):
                text += f"\n\n### Proposed for {code(model.path)}\n\n{offered}"
        return text

    tracking = TrackingIssue(context.github, context.event.repository, context.inputs.name)
    blob_url = f"{context.event.url_of(context.event.repository)}/blob/{quote(branch)}"
    if reason := _why_no_issue(context):
        if listed := list(_uncovered(scorecard, committed, frozenset())):
            context.runner.say(Level.WARNING, f"{_TITLE}. The summary lists them, because {reason}.")
            context.runner.summarize(f"## {_TITLE}\n\n{whole_text(listed)}")
        context.runner.set_outputs({StepOutput.ISSUE_URL: ""})
        return
    issue = tracking.find()
    tracked = issue.items if issue else frozenset()
    listed = list(_uncovered(scorecard, committed, tracked))
    keys = {entry.key() for entry in listed[:_MOST_TRACKED]}
    is_complete = not any(each.history and each.history.error for each in scorecard.assessments)
    if is_complete or keys > tracked:  # what was not replayed has not been shown to be mended
        text = f"{whole_text(listed)}\n\n{_FOOTER}" if listed else _MENDED
        issue = tracking.keep(issue, _TITLE, context.runner.redact(text), keys)
    context.runner.set_outputs({StepOutput.ISSUE_URL: issue.url if issue and issue.is_open else ""})


def _why_no_issue(context: Context) -> str:
    if not context.inputs.tracking_issue:
        return "the workflow sets `tracking-issue: false`"
    return "" if has_issues(context.github, context.event.repository) else "this repository's issues are off"


def _uncovered(
    scorecard: Scorecard, committed: Mapping[str, Dataset | None], tracked: Set[str]
) -> Iterator[_Uncovered]:
    """One that is already listed stays, or merging the refreshed dataset would pass for mending it."""
    for assessment in scorecard.assessments:
        model = assessment.model.path
        dataset = committed[model]
        known = {name for past in (dataset.reports if dataset else ()) for name in past.ids}
        yield from (_Uncovered(model, miss) for miss in assessment.own_misses)
        for result in assessment.vulnerabilities(State.NO_ROUTE):
            entry = _Uncovered(model, result)
            is_listed = not tracked.isdisjoint(map(entry.key, result.past.ids))
            if result.wants_a_property and (is_listed or known.isdisjoint(result.past.ids)):
                yield entry


def _text(listed: Sequence[_Uncovered], blob_url: str) -> str:
    """It names no commit and no time, so that it changes only when what it lists does."""
    parts = []
    for state, (heading, advice) in _SECTIONS.items():
        if lines := [_line(entry, blob_url) for entry in listed if entry.result.state is state]:
            parts += [f"### {heading} ({len(lines):,})", advice, "\n".join(_that_fit(lines))]
    return "\n\n".join(parts)


def _line(entry: _Uncovered, blob_url: str) -> str:
    routing, advisory = entry.result.routing, markdown(shorten(titled(entry.result), 200))
    if not routing.claim:
        return f"- {advisory}, in {code(entry.model)} ({routing.certainty})"
    place = routing.claim.place
    claim = f"{markdown(cited(routing.claim))}, [{code(str(place))}]({source_url(place, blob_url)})"
    return f"- {advisory}: {code(routing.label)} by the {claim} ({routing.certainty})"


def _that_fit(lines: Sequence[str]) -> Iterator[str]:
    room = _SECTION_BYTES
    for shown, line in enumerate(lines):
        if (room := room - len(line.encode()) - 1) < 0:
            yield f"- … and {len(lines) - shown:,} more, in the scorecard"
            return
        yield line
