"""The call list of a fleet as text, Markdown, HTML, CSV and JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tmbot import __version__
from tmbot.base.certainty import Certainties
from tmbot.base.data import to_json
from tmbot.base.errors import ExitCode
from tmbot.base.outcome import Outcome
from tmbot.base.spreadsheet import to_csv
from tmbot.base.text import capitalized, counted, listed, squeeze
from tmbot.fleet.calls import Call, Concern, age_text
from tmbot.fleet.plan import Plan
from tmbot.fleet.row import Figures, RowStatus
from tmbot.fleet.table import VERSION, FleetTable
from tmbot.views.escape import terminal
from tmbot.views.page import Code, PageSection, aligned, as_markdown, as_text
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
# A heading for each concern, and what it means.
_CONCERNS = {
    Concern.MISSES: (
        "would close a real vulnerability",
        "The model would turn away a flaw that the project fixed.",
    ),
    Concern.NO_ROUTE: (
        "vulnerabilities with no route",
        "No promise of the model was found that covers them.",
    ),
    Concern.WORSE: ("got worse", "Since the earlier table."),
    Concern.ESCALATED: (
        "nearly closes a vulnerability",
        "A claim would close a real flaw, but is not firm.",
    ),
    Concern.FAILS: ("errors in the model", "Its report lists them, each with a remedy."),
    Concern.UNREAD: ("could not be measured", "Nothing is known of these."),
    Concern.NO_MODEL: ("no model", "Nothing was found to judge a report by."),
    Concern.DRAFT: ("a draft", "Its maintainers have not yet accepted it."),
    Concern.OLD: ("an old model", "No commit has touched it for over a year."),
    Concern.NO_HISTORY: ("no history", "The model has been tried on no past vulnerability."),
    Concern.UNCONFIRMED: (
        "not yet confirmed",
        "Nothing was found against it, by a reading that may be wrong.",
    ),
    Concern.NONE: (
        "no need to call",
        "Its maintainers have confirmed the property behind each past vulnerability.",
    ),
}
_CSV_COUNTS = ("errors", "warnings", "open_questions", "missing_sections")
_CSV_REPLAYED = ("vulnerabilities", "no_route", "escalated")
_CSV_RATES = ("catch", "backed", "cry_wolf")
_CSV_COLUMNS = (
    *("name", "status", "note", "repo", "commit", "models", "misses", *_CSV_COUNTS, "exposed"),
    *(f"{rate}_{part}" for rate in _CSV_RATES for part in ("rate", "count", "total")),
    *Certainties._fields,
    *(f"backed_{name}" for name in Certainties._fields),
    *(
        *_CSV_REPLAYED,
        "concern",
        "reason",
        "model_status",
        "changed",
        "age_days",
        "contact",
        "report",
        "change",
    ),
)


class _Cells(NamedTuple):
    """What every form shows beside a repository's name and its reason."""

    check: str
    backed: str
    status: str
    age: str
    contact: str

    @classmethod
    def of(cls, call: Call) -> "_Cells":
        found, contact = call.row.figures, str(call.row.contact)
        return cls(
            _WORDS[call.row.status],
            _backed(found) if found and found.vulnerabilities else _NOTHING,
            (found.model_status or "not stated").replace("-", " ")
            if found and found.is_detailed
            else _NOTHING,
            _NOTHING if call.age is None else age_text(call.age),
            Code(contact) if call.row.contact.address else contact or _NOTHING,
        )


_COLUMNS = tuple(map(capitalized, _Cells._fields))


def plan_text(plan: Plan) -> str:
    fewest, most = min(map(len, plan.shards)), max(map(len, plan.shards))
    total = counted(sum(map(len, plan.shards)), "repository", "repositories")
    each = f" of {fewest}" if fewest == most else f" of {fewest} to {most}"
    return f"{total} in {counted(len(plan.shards), 'shard')}{each if len(plan.shards) > 1 else ''}."


def headline(table: FleetTable) -> str:
    """Whom to call. The counts of results come after it, since a pass can leave much to do."""
    pressing = [call.row.name for call in table.calls if call.concern is not Concern.NONE]
    first = f"Call first: {', '.join(pressing[:3])}." if pressing else "There is nobody to call."
    parts = ", ".join(f"{count:,} {_WORDS[status]}" for status, count in table.counts.items() if count)
    return f"{first} {counted(len(table.rows), 'repository', 'repositories')}: {parts}."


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
    if table.earlier and table.earlier.is_from_another_version:
        yield "Another version of tmbot wrote the earlier table, so a change may lie in tmbot's own reading."
    if table.earlier and any(
        row.figures and not row.figures.is_detailed for row in table.earlier.rows.values()
    ):
        yield "The earlier table lists no properties, so one that is gone cannot be named."
    if table.outcome is Outcome.NOT_MEASURED and table.is_unmeasured:
        lacking = "history to replay" if any(row.figures for row in table.rows) else "a threat model"
        yield f"Nothing was measured, as no repository has {lacking}."


def fleet_text(table: FleetTable) -> str:
    """The verdict comes last, where a terminal leaves it in view."""
    names, *rows = aligned(
        [("Repository", *_COLUMNS), *((c.row.name, *_Cells.of(c)) for c in table.calls)], "  "
    )
    lines = [f"{row}\n      {squeeze(call.reason)}" for row, call in zip(rows, table.calls, strict=True)]
    changes = [as_text([_changes_section(table)])] if table.earlier else []
    return "\n".join([_TITLE, names, *lines, "", *changes, *warnings(table), headline(table)])


def fleet_markdown(table: FleetTable) -> str:
    rows = [(call.row.name, call.reason, *_Cells.of(call)) for call in table.calls]
    calls = PageSection(
        _TITLE, [headline(table), *warnings(table)], [("Repository", "Why", *_COLUMNS), *rows]
    )
    return as_markdown([calls, _changes_section(table)] if table.earlier else [calls])


def fleet_html(table: FleetTable) -> str:
    return fill(
        "fleet/fleet.html",
        title=_TITLE,
        table=table,
        headline=headline(table),
        warnings=list(warnings(table)),
        concerns=_CONCERNS,
        counts=Counter(call.concern for call in table.calls),
        columns=_COLUMNS,
        cells=_Cells.of,
        since=_since(table),
        change_of=_change,
    )


def fleet_csv(table: FleetTable) -> str:
    """A cell is empty where nothing was measured, and none can be taken for a formula."""
    rows = ([_one_line(cells.get(name)) for name in _CSV_COLUMNS] for cells in map(_csv_cells, table.calls))
    return to_csv([_CSV_COLUMNS, *rows])


def fleet_json(table: FleetTable) -> dict[str, object]:
    earlier = table.earlier
    return {
        "schema_version": VERSION,
        "tool_version": __version__,
        "outcome": table.outcome,
        "overall_ok": table.exit_code is ExitCode.PASSED,
        "counts": table.counts,
        "missing_shards": table.missing_shards,
        "missing_repositories": [c.row.name for c in table.calls if c.row.status is RowStatus.MISSING],
        "ignored_files": table.ignored,
        "date": table.today.isoformat(),
        "since": earlier and {"date": earlier.day and earlier.day.isoformat(), "left": table.left},
        "repositories": [
            _call_json(call) | {"change": earlier and call.change._asdict()} for call in table.calls
        ],
    }


def fleet_files(table: FleetTable) -> dict[str, str]:
    """By name."""
    return {
        "fleet.json": to_json(fleet_json(table)),
        REPORT: fleet_markdown(table),
        "fleet.html": fleet_html(table),
        "fleet.csv": fleet_csv(table),
    }


def _backed(found: Figures) -> str:
    kinds = [name for name, count in found.backed_certainty._asdict().items() if count]
    how = f" ({kinds[0] if len(kinds) == 1 else found.backed_certainty})" if kinds else ""
    return f"{found.backed.count:,} of {found.vulnerabilities:,}{how}"


def _since(table: FleetTable) -> str:
    return f"Since {table.earlier.day or 'the earlier table'}" if table.earlier else ""


def _change(call: Call) -> str:
    clauses = "; ".join((*call.change.worse, *call.change.other))
    return clauses and f"{clauses}."


def _changes_section(table: FleetTable) -> PageSection:
    lines = [f"{call.row.name}: {_change(call)}" for call in table.changed]
    lines += [f"No longer in the fleet: {listed(table.left, len(table.left))}."] if table.left else []
    return PageSection(_since(table), lines or ["Nothing that is compared has changed."])


def _call_json(call: Call) -> dict[str, object]:
    own = {
        "concern": call.concern,
        "reason": call.reason,
        "age_days": call.age,
        "report": call.report or None,
    }
    return call.row.as_json() | own


def _csv_cells(call: Call) -> dict[str, object]:
    cells = _call_json(call) | {"contact": str(call.row.contact), "change": _change(call)}
    if not (found := call.row.figures):
        return cells
    known = [*_CSV_COUNTS, "model_status"]
    known += [*_CSV_REPLAYED, "exposed"] if found.vulnerabilities else []
    cells |= {name: getattr(found, name) for name in known} | {"changed": str(found.changed or "")}
    cells |= {"models": " ".join(found.models), "misses": " ".join(found.misses)}
    if any(found.certainty):
        cells |= found.certainty._asdict()
        cells |= {f"backed_{name}": count for name, count in found.backed_certainty._asdict().items()}
    for name in _CSV_RATES:
        if (rate := getattr(found, name)).total:
            cells |= {f"{name}_rate": rate.value, f"{name}_count": rate.count, f"{name}_total": rate.total}
    return cells


def _one_line(value: object) -> object:
    return squeeze(terminal(value)) if isinstance(value, str) else value
