"""Adding local files to a dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tmbot.history.dataset import Dataset
from tmbot.history.layout import EPISODES, read_layout
from tmbot.history.loading import gather, is_layout, local_folder, rulings_beside
from tmbot.history.merging import refreshed, without_retracted
from tmbot.history.report_files import ImportBatch
from tmbot.history.rulings import StoredRuling
from tmbot.history.storing import stamped


def import_files(paths: Sequence[Path], known: Dataset) -> tuple[Dataset, int]:
    """The dataset with what the files hold, in any form that `--history` takes, and how many records did."""
    batch = ImportBatch()
    rulings: list[StoredRuling] = []
    for path in paths:
        folder, file = local_folder(path)
        if is_layout(folder, file):
            batch.flat += read_layout(folder, file or EPISODES).reports
        else:
            gather(batch, folder, file)
        rulings += rulings_beside(folder, file)
    fresh = [*batch.flat, *batch.advisories]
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
