"""The table of a fleet as text, Markdown, HTML, CSV and JSON."""

from collections.abc import Callable, Iterator, Sequence

from tmbot import __version__
from tmbot.base.certainty import Certainties
from tmbot.base.data import to_json
from tmbot.base.errors import ExitCode
from tmbot.base.outcome import Outcome
from tmbot.base.spreadsheet import to_csv
from tmbot.base.stats import Rate
from tmbot.base.text import counted, squeeze
from tmbot.fleet.plan import Plan
from tmbot.fleet.row import FleetRow, RowStatus
from tmbot.fleet.table import VERSION, FleetTable
from tmbot.views.escape import terminal
from tmbot.views.page import Section, as_markdown, as_text
from tmbot.views.templates import fill

REPORT = "fleet.md"

_TITLE = "Threat models"
_NOTHING = "–"
_WORDS = {
    RowStatus.FAIL: "failed",
    RowStatus.ERROR: "could not run",
    RowStatus.MISSING: "missing",
    RowStatus.NO_MODEL: "no model",
    RowStatus.NOT_MEASURED: "not measured",
    RowStatus.PASS: "passed",
}
_WRONG = (RowStatus.FAIL, RowStatus.ERROR, RowStatus.MISSING)
_COUNTS = ("Errors", "Warnings", "Open questions", "Wrongly closed", "Exposed")
_RATES = ("Kept open", "Backed", "Cry wolf")
_CSV_COUNTS = ("errors", "warnings", "open_questions", "missing_sections", "exposed")
_CSV_RATES = ("catch", "backed", "cry_wolf")
_CSV_COLUMNS = (
    *("name", "status", "note", "repo", "commit", "models", "misses", *_CSV_COUNTS),
    *(f"{rate}_{part}" for rate in _CSV_RATES for part in ("rate", "count", "total")),
    *Certainties._fields,
    *(f"backed_{name}" for name in Certainties._fields),
)


def plan_text(plan: Plan) -> str:
    fewest, most = min(map(len, plan.shards)), max(map(len, plan.shards))
    total = counted(sum(map(len, plan.shards)), "repository", "repositories")
    each = f" of {fewest}" if fewest == most else f" of {fewest} to {most}"
    return f"{total} in {counted(len(plan.shards), 'shard')}{each if len(plan.shards) > 1 else ''}."


def headline(table: FleetTable) -> str:
    parts = ", ".join(f"{count:,} {_WORDS[status]}" for status, count in table.counts.items() if count)
    return f"{counted(len(table.rows), 'repository', 'repositories')}: {parts}."


def warnings(table: FleetTable) -> Iterator[str]:
    """What a reader must know before trusting the table."""
    if numbers := table.missing_shards:
        listed = ", ".join(map(str, numbers))
        yield f"Shards {listed} are missing." if len(numbers) > 1 else f"Shard {listed} is missing."
    yield from (f"Not used: {reason}" for reason in table.ignored)
    if guessing := sum(row.figures.certainty.are_guesses_alone for row in table.rows if row.figures):
        yield (
            f"For {counted(guessing, 'repository', 'repositories')} the history is a first reading. "
            "`tmbot history read` or `ratify` firms it up."
        )
    if table.outcome is Outcome.NOT_MEASURED and table.is_unmeasured:
        lacking = "history to replay" if any(row.figures for row in table.rows) else "a threat model"
        yield f"Nothing was measured, as no repository has {lacking}."


def fleet_text(table: FleetTable) -> str:
    """The verdict comes last, where a terminal leaves it in view."""
    rows = [(row.name, _WORDS[row.status], *_cells(row, _short)[:-2], _certainty(row)) for row in table.rows]
    notes = [f"{row.name}: {row.note}" for row in table.rows if row.status in _WRONG]
    sections = [Section(_TITLE, rows=[("Repository", "Result", *_COUNTS, _RATES[0], "Certainty"), *rows])]
    sections += [Section("What went wrong", notes)] if notes else []
    return "\n".join([as_text(sections), *warnings(table), headline(table)])


def fleet_markdown(table: FleetTable) -> str:
    rows = [
        (row.name, _WORDS[row.status], *_cells(row, str), _certainty(row), row.note) for row in table.rows
    ]
    names = ("Repository", "Result", *_COUNTS, *_RATES, "Certainty", "Why")
    return as_markdown([Section(_TITLE, [headline(table), *warnings(table)], [names, *rows])])


def fleet_html(table: FleetTable) -> str:
    return fill(
        "fleet/fleet.html",
        title=_TITLE,
        headline=headline(table),
        warnings=list(warnings(table)),
        words=_WORDS,
        counts=_COUNTS,
        rates=_RATES,
        rows=[(row, _counts(row), _rates(row), _certainty(row)) for row in table.rows],
    )


def fleet_csv(table: FleetTable) -> str:
    """A cell is empty where nothing was measured, and none can be taken for a formula."""
    rows = ([_one_line(cells.get(name)) for name in _CSV_COLUMNS] for cells in map(_csv_cells, table.rows))
    return to_csv([_CSV_COLUMNS, *rows])


def fleet_json(table: FleetTable) -> dict[str, object]:
    return {
        "schema_version": VERSION,
        "tool_version": __version__,
        "outcome": table.outcome,
        "overall_ok": table.exit_code is ExitCode.PASSED,
        "counts": table.counts,
        "missing_shards": table.missing_shards,
        "missing_repositories": [row.name for row in table.rows if row.status is RowStatus.MISSING],
        "ignored_files": table.ignored,
        "repositories": [row.as_json() for row in table.rows],
    }


def fleet_files(table: FleetTable) -> dict[str, str]:
    """By name."""
    return {
        "fleet.json": to_json(fleet_json(table)),
        REPORT: fleet_markdown(table),
        "fleet.html": fleet_html(table),
        "fleet.csv": fleet_csv(table),
    }


def _counts(row: FleetRow) -> Sequence[int | None]:
    if not (found := row.figures):
        return [None] * len(_COUNTS)
    replayed = (len(found.misses), found.exposed) if found.catch.total else (None, None)
    return found.errors, found.warnings, found.open_questions, *replayed


def _rates(row: FleetRow) -> Sequence[Rate]:
    found = row.figures
    return (found.catch, found.backed, found.cry_wolf) if found else [Rate(0, 0)] * len(_RATES)


def _cells(row: FleetRow, shown: Callable[[Rate], str]) -> list[str]:
    counts = [_NOTHING if count is None else f"{count:,}" for count in _counts(row)]
    return [*counts, *(shown(rate) if rate.total else _NOTHING for rate in _rates(row))]


def _certainty(row: FleetRow) -> str:
    return (str(row.figures.certainty) if row.figures else "") or _NOTHING


def _short(rate: Rate) -> str:
    return f"{rate.count} of {rate.total}"


def _csv_cells(row: FleetRow) -> dict[str, object]:
    cells: dict[str, object] = {name: getattr(row, name) for name in _CSV_COLUMNS[:5]}
    if found := row.figures:
        cells |= {"models": " ".join(found.models), "misses": " ".join(found.misses)}
        cells |= {
            name: getattr(found, name) for name in _CSV_COUNTS if name != "exposed" or found.catch.total
        }
        if any(found.certainty):
            cells |= found.certainty._asdict()
            cells |= {f"backed_{name}": count for name, count in found.backed_certainty._asdict().items()}
    for name, rate in zip(_CSV_RATES, _rates(row), strict=True):
        if rate.total:
            cells |= {f"{name}_rate": rate.value, f"{name}_count": rate.count, f"{name}_total": rate.total}
    return cells


def _one_line(value: object) -> object:
    return squeeze(terminal(value)) if isinstance(value, str) else value
