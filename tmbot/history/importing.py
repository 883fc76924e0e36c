"""Adding local files to a dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tmbot.base.data import filled, to_json_lines
from tmbot.base.errors import InputError
from tmbot.base.files import read_text
from tmbot.base.stored import update_folder
from tmbot.history.dataset import FILE, Dataset, PastReport, tidy_report
from tmbot.history.kind import Kind
from tmbot.history.layout import EPISODES, RULINGS, read_layout
from tmbot.history.loading import FLAT, gather, is_layout, local_folder, rulings_beside
from tmbot.history.mail import without_addresses
from tmbot.history.merging import refreshed, without_retracted
from tmbot.history.report_files import ImportBatch
from tmbot.history.rulings import StoredRuling, rulings_json
from tmbot.history.storing import stamped


def import_files(
    paths: Sequence[Path], known: Dataset, outcome: Kind | None = None, *, allow_private: bool = False
) -> tuple[Dataset, int]:
    """The dataset with what the files hold, in any form that `--history` takes, and how many records did."""
    batch = ImportBatch(outcome=outcome)
    rulings: list[StoredRuling] = []
    for path in paths:
        folder, file = local_folder(path)
        if is_layout(folder, file):
            batch.flat += read_layout(folder, file or EPISODES).reports
        else:
            gather(batch, folder, file)
        rulings += rulings_beside(folder, file)
    flat = (fit_to_commit(past, allow_private) if past.report.is_private else past for past in batch.flat)
    fresh = [*flat, *batch.advisories]
    reports = without_retracted(refreshed(known.reports, fresh), batch.left_out)
    gone = {name for past in known.reports for name in past.ids}.difference(*(past.ids for past in reports))
    wanted = tuple(entry for entry in known.spec.requested if entry.id.casefold() not in gone)
    dataset = replace(
        known,
        reports=tuple(reports),
        notes=tuple(batch.notes),
        rulings=tuple({ruling.id.casefold(): ruling for ruling in (*rulings, *known.rulings)}.values()),
        spec=replace(known.spec, requested=wanted),
    )
    return stamped(dataset, known), len(fresh) + len(batch.left_out)


def fit_to_commit(past: PastReport, allow_private: bool) -> PastReport:
    """Without what says who sent it: addresses, mail headers, and the name of its file."""
    if past.report.is_private and not allow_private:
        problem = f"`{past.id}` comes from a private source, and the history is committed with its text"
        raise InputError(
            problem, remedy="If all who can read the repository may read it, add --allow-private."
        )
    report = tidy_report(without_addresses(past.report.title), without_addresses(past.report.body))
    return replace(past, report=report, source=FILE)


def add_report(folder: Path, known: Dataset, past: PastReport, ruling: StoredRuling | None) -> list[str]:
    """The files that it changed. The flat one takes a rejected report even before any vulnerability."""
    if twin := next((old for old in known.reports if old.ids & past.ids or old.report == past.report), None):
        remedy = (
            f"Rule on it with `tmbot history ratify {twin.id}`; give another report its own id with --as."
        )
        raise InputError(f"the history has this already, as `{twin.id}`", place=str(folder), remedy=remedy)
    record = {
        "id": past.id,
        "title": past.report.title,
        "body": past.report.body,
        "outcome": "vulnerability" if past.kind is Kind.VULNERABILITY else "rejected",
        **filled({"date": past.date, "aliases": past.aliases, "source_url": past.url}),
    }
    before = read_text(folder / FLAT).rstrip() if (folder / FLAT).is_file() else ""
    files = {FLAT: f"{before}\n{to_json_lines([record])}".lstrip()}
    if ruling:
        others = (old for old in known.rulings if old.id.casefold() not in past.ids)
        files[RULINGS] = rulings_json((*others, ruling))
    update_folder(folder, {name: text.encode(errors="replace") for name, text in files.items()})
    return list(files)
