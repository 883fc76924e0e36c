"""A scorecard for a terminal."""

from collections.abc import Iterator

from tmbot.base.text import squeeze
from tmbot.render.report.outline import Presentation, ReportOutline
from tmbot.render.report.parts import Group, Item
from tmbot.scorecard import Stage

_MOST_ITEMS = 3


def render_text(shown: Presentation, *, verbose: bool = False) -> str:
    """The verdict comes last, where a terminal leaves it in view."""
    return "\n\n".join("\n".join(_lines(outline, verbose)) for _, outline in shown.outlines)


def _lines(outline: ReportOutline, verbose: bool) -> Iterator[str]:
    yield outline.about
    shown = [group for group in outline.groups if verbose or group.pressing or group.is_notable]
    for group in shown:
        yield ""
        yield from _group(group, verbose)
    if len(shown) < len(outline.groups):
        yield "\nWith --verbose, the lists behind the counts below are shown too."
    if outline.steps:
        yield "\nWhat to do next"
        for number, step in enumerate(outline.steps, 1):
            yield f"  {number}. {_sentence(step)}"
    if outline.consequences:
        yield ""
        yield from map(_sentence, outline.consequences)
    yield ""
    width = max(len(row.result) for row in outline.rows)
    for row in outline.rows:
        yield f"{row.stage.capitalize():<10}  {row.result:<{width}}  {squeeze(row.summary)}"
    yield f"\nThreat model {outline.verdict}."


def _group(group: Group, verbose: bool) -> Iterator[str]:
    is_whole = verbose or group.stage is Stage.VALIDATION or not group.counted  # as a linter lists them all
    shown = group.items if is_whole or len(group.items) == _MOST_ITEMS + 1 else group.items[:_MOST_ITEMS]
    yield group.heading
    for item in shown:
        yield f"  {_line(item)}"
        yield from (f"      {_line(detail)}" for detail in item.details)
    if hidden := len(group.items) - len(shown):
        yield f"  … and {hidden:,} more; --verbose shows them"


def _line(item: Item) -> str:
    return squeeze(f"{item.place}: {item.text}" if item.place else item.text)


def _sentence(item: Item) -> str:
    return squeeze(f"{item.text} ({item.place})" if item.place else item.text)
