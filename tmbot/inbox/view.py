"""A triaged inbox: for a terminal, a comment, a program, a spreadsheet and a browser."""

from collections import Counter
from collections.abc import Iterator

from tmbot.base.spreadsheet import to_csv
from tmbot.base.text import counted, shorten
from tmbot.inbox.facts import Commit, NameInReport, ReportFacts
from tmbot.inbox.pointers import Pointer
from tmbot.inbox.triaging import GROUPS, Triage, Triaged
from tmbot.triage.view import Line, aside, routing_json, routing_lines, routing_markdown, routing_text
from tmbot.views.escape import terminal
from tmbot.views.page import PageSection, as_markdown, as_text
from tmbot.views.shapes import Json, match_json, model_json

_MOST_NAMES, _MOST_PATHS = 12, 3
_TITLE_WIDTH = 60
_COLUMNS = ("Report", "Disposition", "Certainty", "Claim", "Title", "See also")


def triage_text(triage: Triage) -> str:
    if len(triage.reports) != 1:
        return as_text(_table(triage))
    [row] = triage.reports
    return routing_text(row.routing, _lines(row, triage.notes), row.reply)


def triage_markdown(triage: Triage) -> str:
    if len(triage.reports) != 1:
        return as_markdown(_table(triage))
    [row] = triage.reports
    return routing_markdown(row.routing, _lines(row, triage.notes), row.reply)


def triage_json(triage: Triage) -> Json:
    """The keys of a sole report stand at the top, whatever kind of file held it."""
    reports = [_row_json(triage, row) for row in triage.reports]
    top = {"schema_version": 1, "model": model_json(triage.model), "triager": triage.reader}
    listed = {"reports": reports} if triage.is_list else {}
    return (reports[0] if len(reports) == 1 else top) | listed | {"inbox_notes": list(triage.notes)}


def triage_csv(triage: Triage) -> str:
    names = ("id", "title", "group", "disposition", "status", "certainty", "claim", "similar", "named")
    rows: list[tuple[object, ...]] = [(*names, "repository", "questions", "failure", "reply")]
    for row in triage.reports:
        routing = row.routing
        cells = (
            *(row.id, row.title, row.group, routing.answer, routing.status, routing.certainty, _claim(row)),
            *("\n".join(map(_pointer, pointers)) for pointers in (row.similar, row.named)),
            "\n".join(_repository(row.facts)),
            "\n".join(question.text for question in row.questions),
            routing.failure,
            row.reply,
        )
        rows.append(tuple(terminal(cell or "") for cell in cells))
    return to_csv(rows)


def triage_html(triage: Triage) -> str:
    from tmbot.views.templates import fill

    def shown(row: Triaged) -> dict[str, object]:
        return {"row": row, "see_also": _see_also(row), "lines": _lines(row)}

    groups = {name: [shown(row) for row in triage.reports if row.group == name] for name in GROUPS}
    return terminal(fill("inbox/page.html", triage=triage, headline=_headline(triage), groups=groups))


def _headline(triage: Triage) -> str:
    return f"{counted(len(triage.reports), 'report')} in {triage.origin}, against {triage.model.path}"


def _table(triage: Triage) -> list[PageSection]:
    rows = [
        (
            *(row.id, str(row.routing), row.routing.certainty or "", _claim(row)),
            shorten(row.title or row.routing.failure, _TITLE_WIDTH),
            _see_also(row),
        )
        for row in triage.reports
    ]
    counts = Counter(row.group for row in triage.reports)
    summary = "; ".join(f"{name}: {counts[name]:,}" for name in GROUPS if counts[name])
    failures = [f"{row.id}: {row.routing.failure}" for row in triage.reports if row.routing.failure]
    sections = [
        PageSection(
            _headline(triage), [f"{summary.capitalize()}."] if rows else (), [_COLUMNS, *rows] if rows else ()
        ),
        PageSection("Unscored", failures),
        PageSection("Notes", triage.notes),
        PageSection(
            "Next", ["`--id REPORT` shows one with its draft reply, and `--format html` all."] if rows else ()
        ),
    ]
    return [sections[0], *(section for section in sections[1:] if section.lines)]


def _claim(row: Triaged) -> str:
    return str(row.routing.claim.place) if row.routing.claim else ""


def _see_also(row: Triaged) -> str:
    hints = [
        *(f"like {pointer.id}" for pointer in row.similar[:2]),
        *(f"names {pointer.id}" for pointer in row.named[:1] if pointer.outcome),
        *([f"all in {row.facts.all_in}"] if row.facts.all_in else ()),
    ]
    return ", ".join(hints)


def _lines(row: Triaged, notes: tuple[str, ...] = ()) -> list[Line]:
    lines = list(routing_lines(row.routing))
    for label, matches in (("Points to", row.facts.evidence), ("Near", row.nearest)):
        lines += [line for match in matches for line in aside(label, match)]
    lists = {
        "Similar": list(map(_pointer, row.similar)),
        "Names": [_pointer(each) if each.outcome else f"{each.id}: not in the history" for each in row.named],
        "Repository": list(_repository(row.facts)),
        "To ask": [question.text for question in row.questions],
        "Note": list(notes),
    }
    return lines + [(label, text) for label, texts in lists.items() for text in texts]


def _pointer(pointer: Pointer) -> str:
    ended = f"past outcome: {pointer.outcome}" if pointer.outcome else "in this inbox"
    ruling = f"; ruling: {pointer.ruling}" if pointer.ruling else ""
    return f"{pointer.id}: {shorten(pointer.title, 80)} ({ended}{ruling})"


def _repository(facts: ReportFacts) -> Iterator[str]:
    found = [named for named in facts.names if named.paths]
    yield from map(_whereabouts, found[:_MOST_NAMES])
    if len(found) > _MOST_NAMES:
        yield f"and {counted(len(found) - _MOST_NAMES, 'more name')}, which the JSON lists"
    if missing := [named.name for named in facts.names if not named.paths]:
        yield f"not found: {shorten(', '.join(missing), 300)}"
    if facts.all_in:
        yield f"all that the report names is in {facts.all_in}"
    yield from map(_release, facts.commits)


def _whereabouts(named: NameInReport) -> str:
    if named.paths == (named.name,):
        return f"{named.name} exists"
    rest = len(named.paths) - _MOST_PATHS
    paths = ", ".join(named.paths[:_MOST_PATHS]) + (f" and {rest:,} more" if rest > 0 else "")
    verb = "is" if named.kind == "file" else "is only mentioned in" if named.is_only_used else "is defined in"
    return f"{named.name} {verb} {paths}"


def _release(commit: Commit) -> str:
    if not commit.is_found:
        return f"commit {commit.name} is not in this clone"
    if commit.is_released is None:
        return (
            f"commit {commit.name} exists; this clone lacks the tags or the history to say if it was released"
        )
    return f"commit {commit.name} is in {commit.first_release or 'no release that this clone has a tag for'}"


def _row_json(triage: Triage, row: Triaged) -> Json:
    return routing_json(triage.model, row.routing, triage.reader) | {
        "id": row.id,
        "title": row.title,
        "group": row.group,
        "reply": row.reply or None,
        "claims": list(_claims_json(row)),
        "similar": [_pointer_json(each) | {"likeness": each.likeness} for each in row.similar],
        "named_advisories": list(map(_pointer_json, row.named)),
        "repository": {
            "names": [named._asdict() for named in row.facts.names],
            "commits": [commit._asdict() for commit in row.facts.commits],
            "all_in": row.facts.all_in or None,
        },
        "questions": [
            {"text": each.text, "claim": each.claim.id if each.claim else None} for each in row.questions
        ],
    }


def _claims_json(row: Triaged) -> Iterator[Json]:
    """`certainty` is that the claim bears on the report, and `kind_certainty` that it is read rightly."""
    for bearing, matches in row.bearings.items():
        for match in matches:
            certainties = {"certainty": match.certainty, "kind_certainty": match.claim.certainty}
            yield {"id": match.claim.id, "bearing": bearing, **certainties, **match_json(match)}


def _pointer_json(pointer: Pointer) -> Json:
    return {
        "id": pointer.id,
        "title": pointer.title,
        "outcome": pointer.outcome or None,
        "ruling": pointer.ruling or None,
    }
