"""Made-up reviewers who fill in their sheets. No person or organization named here exists."""

import csv
import io
from datetime import UTC, datetime

from tmbot.base.spreadsheet import read_sheet

TODAY = datetime.now(UTC).date()


def declarations(who):
    return {
        "name": f"Made-up {who}",
        "organization": f"Example Org {who}",
        "contributor": "No",
        "conflicts": "none",
        "unseen": "yes",
        "alone": "Y",
        "expertise": "parsers",
        "finished": str(TODAY),
    }


def rows_of(path):
    return [row.cells for row in read_sheet(path.read_bytes(), str(path), lambda names: "id" in names, "")]


def reports_in(path):
    """The id of each report's row, by its title."""
    return {row["text"].partition("\n")[0]: row["id"] for row in rows_of(path) if row["id"] and row["case"]}


def filled(path, who, answers, out=None, separator=",", encoding="utf-8"):
    """Saves the sheet as CSV. `answers` go by id or by title, each a text or (text, reason)."""
    ids, rows = reports_in(path), rows_of(path)
    given = declarations(who) | {ids.get(key, key): answer for key, answer in answers.items()}
    for row in rows:
        answer = given.get(row["id"], "")
        row["answer"], row["reason"] = (answer, "") if isinstance(answer, str) else answer
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows([rows[0], *(row.values() for row in rows)])
    out = out or path.with_suffix(".csv")
    out.write_bytes(output.getvalue().encode(encoding, errors="replace"))
    return out
