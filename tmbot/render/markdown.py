"""A scorecard as GitHub's Markdown: the comment, the step summary, a check run's page and report.md."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape as html
from itertools import accumulate
from urllib.parse import quote

from tmbot import __version__
from tmbot.base.outcome import Outcome
from tmbot.base.place import Place
from tmbot.base.text import capitalized, shorten
from tmbot.render.report.outline import Presentation, ReportOutline
from tmbot.render.report.parts import Group, Item
from tmbot.scorecard import Stage
from tmbot.views import escape

_MARKS = {Outcome.PASS: "✅", Outcome.FAIL: "❌", Outcome.ERROR: "⚠️", Outcome.NOT_MEASURED: "⚪", None: "📝"}
_RUNS = {"same": "{}", "gone": "<del>{}</del>", "new": "<ins>{}</ins>"}
_LONGEST_TEXT = 700
_LONGEST_SENTENCE = 5_000  # it can hold a command, which is of no use once it is cut
_UNFOLDED_CHARACTERS = 600  # of the most pressing list; with what stands above it, that fills a screen
_ROOM_FOR_A_CUT = 80


@dataclass(frozen=True)
class StageReport:
    """What a check run shows. The title is plain text."""

    outcome: Outcome
    title: str
    body: str


def render_markdown(
    shown: Presentation,
    *,
    blob_url: str = "",
    limit: int | None = None,
    most_folded: int | None = None,
    notices: Sequence[str] = (),
    last_step: str = "",
) -> str:
    """The verdict is the first line.

    `blob_url` is where the commit's files are, such as `https://HOST/OWNER/NAME/blob/SHA`; without it
    places are not links. `limit` is in bytes: details are cut to fit, the least pressing first.
    A list that is not pressing is cut to `most_folded` entries. `notices` are plain sentences to show under
    the verdict, and `last_step` ends the list of what to do next.
    """
    page, scorecard = _Page(blob_url, most_folded), shown.scorecard
    at_commit = f" at {scorecard.commit[:12]}" if scorecard.commit else ""
    footer = f"<sub>tmbot {__version__}{at_commit}</sub>\n"
    outlines = [outline for _, outline in shown.outlines]
    if last_step:
        outlines[0] = outlines[0]._replace(steps=[*outlines[0].steps, Item(last_step)])
    for assessment, outline in zip(scorecard.assessments, outlines, strict=True):
        path = f" {escape.code(assessment.model.path)}" if len(outlines) > 1 else ""
        page.say(f"### {_MARKS[outline.outcome]} Threat model{path} {_text(outline.verdict)}")
        page.say(*(f"> {_text(notice)}" for notice in notices if outline is outlines[0]))
        page.summarize(outline)
        groups = page.unfold(outline.groups)
        page.say("<details><summary>Details</summary>")
        page.detail(groups)
        page.say(_text(outline.about), "</details>")
    return page.fit(limit and limit - len(footer)) + footer


def render_stage(
    shown: Presentation, stage: Stage, *, blob_url: str = "", limit: int | None = None
) -> StageReport:
    """One of `scorecard.outcomes`, on its own."""
    page, scorecard = _Page(blob_url), shown.scorecard
    outcome, titles = scorecard.outcomes[stage], []
    for assessment, outline in shown.outlines:
        for row in outline.rows:
            if row.stage is stage:
                prefix = f"{row.result}: " if row.outcome is Outcome.NOT_MEASURED else ""
                titles.append((assessment.outcomes[stage] is not outcome, capitalized(prefix + row.summary)))
                page.say(f"{_MARKS[row.outcome]} {escape.code(assessment.model.path)}: {_text(row.summary)}")
                page.detail(page.unfold([group for group in outline.groups if group.stage is stage]))
    return StageReport(outcome, shorten(min(titles)[1], 200), page.fit(limit))


def source_url(place: Place, blob_url: str) -> str:
    lines = f"L{place.line}-L{place.end_line}" if place.end_line > place.line else f"L{place.line}"
    # GitHub shows Markdown rendered, without line anchors, unless it is asked for the source.
    return f"{blob_url}/{quote(place.path, errors='replace')}?plain=1#{lines}"


@dataclass
class _List:
    """A group, of which as many entries are shown as there is room for."""

    group: Group
    blob_url: str
    most: int | None = None
    is_open: bool = False
    text: str = ""

    def fill(self, room: float) -> None:
        group = self.group
        entries: list[str] = []
        opening, closing = (
            f"<details{' open' * self.is_open}><summary>{html(group.heading, quote=False)}</summary>\n\n",
            "\n</details>\n\n",
        )
        room -= _size(opening + closing) + _ROOM_FOR_A_CUT
        for item in group.items:
            entry = f"- {_line(item, self.blob_url)}\n"
            entry += "".join(f"  - {_line(detail, self.blob_url)}\n" for detail in item.details)
            if (room := room - _size(entry)) < 0 or len(entries) == self.most:
                entries.append(f"- … and {len(group.items) - len(entries):,} more, in the scorecard\n")
                break
            entries.append(entry)
        self.text = opening + "".join(entries) + closing


class _Page:
    def __init__(self, blob_url: str, most_folded: int | None = None) -> None:
        self._most_folded = most_folded
        self._blob_url = blob_url
        self._parts: list[str | _List] = []

    def say(self, *paragraphs: str) -> None:
        self._parts += (f"{paragraph}\n\n" for paragraph in paragraphs)

    def summarize(self, outline: ReportOutline) -> None:
        self.say(*(f"> {_sentence(item, self._blob_url)}" for item in outline.consequences))
        rows = (
            f"| {row.stage.capitalize()} | {_MARKS[row.outcome]}&nbsp;{row.result.replace(' ', '&nbsp;')} "
            f"| {_text(capitalized(row.summary))} |"
            for row in outline.rows
        )
        self.say("\n".join(["| Stage | Result | Summary |", "| --- | --- | --- |", *rows]))
        if outline.steps:
            steps = (
                f"{number}. {_sentence(step, self._blob_url)}" for number, step in enumerate(outline.steps, 1)
            )
            self.say("**What to do next**", "\n".join(steps))

    def unfold(self, groups: Sequence[Group]) -> Sequence[Group]:
        """Shows the start of the first list, if that is pressing, and gives back what is left to fold."""
        if not (groups and groups[0].pressing):
            return groups
        group, *others = groups
        lengths = accumulate(sum(len(each.text) for each in (item, *item.details)) for item in group.items)
        count = max(1, sum(length <= _UNFOLDED_CHARACTERS for length in lengths))
        if rest := group.items[count:]:
            others.insert(0, group._replace(title=f"{group.title}, continued", items=rest))
            title = f"{group.title} ({count} of {len(group.items):,})"
            group = group._replace(title=title, items=group.items[:count], counted=False)
        self._parts.append(_List(group, self._blob_url, is_open=True))
        return others

    def detail(self, groups: Iterable[Group]) -> None:
        self._parts += (
            _List(group, self._blob_url, None if group.pressing or not group.counted else self._most_folded)
            for group in groups
        )

    def fit(self, limit: int | None) -> str:
        lists = sorted(
            (part for part in self._parts if isinstance(part, _List)),
            key=lambda part: not part.group.pressing,
        )
        for part in lists:
            part.fill(0)
        spare = limit - _size(self._joined()) if limit else float("inf")
        for part in lists:
            # One long list leaves a little for each of those after it.
            portion = 0.8 if part.group.pressing else 0.5
            share = spare if part is lists[-1] else spare * portion
            bare = _size(part.text)
            part.fill(bare + share)
            spare -= _size(part.text) - bare
        if limit and spare < 0:  # too many models for even their summaries
            return escape.cut_to_bytes(self._joined(), limit - 8).rpartition("\n\n")[0] + "\n\n…\n\n"
        return self._joined()

    def _joined(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self._parts)


def _line(item: Item, blob_url: str) -> str:
    if item.diff:
        return "".join(_RUNS[run.fate].format(_text(run.words) or " ") for run in item.diff)
    return f"{_link(item.place, blob_url)} {_text(item.text)}" if item.place else _text(item.text)


def _sentence(item: Item, blob_url: str) -> str:
    text = escape.markdown(shorten(item.text, _LONGEST_SENTENCE))
    return f"{text} ({_link(item.place, blob_url)})" if item.place else text


def _link(place: Place, blob_url: str) -> str:
    if not blob_url:
        return escape.code(str(place))
    name = escape.code(f"{place.path.rpartition('/')[2]}:{place.line}")
    return f"[{name}]({source_url(place, blob_url)})"


def _text(text: str) -> str:
    return escape.markdown(shorten(text, _LONGEST_TEXT))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
