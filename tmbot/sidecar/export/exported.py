"""What a JSON rule is given: an export, beside the model and sidecar that it should have come from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tmbot.base.records import Record
from tmbot.model.rule import Problem
from tmbot.sidecar.export.building import cell
from tmbot.sidecar.export.vocabulary import ExportedList
from tmbot.sidecar.fields import Kind, text_of
from tmbot.sidecar.links import Links

REGENERATE = (
    "Run `tmbot check --fix` or `tmbot model export`. Change the model and its sidecar, never the export."
)


class Exported(NamedTuple):
    links: Links
    root: Record  # it collects its faults, which the schema reports

    def rows(self, listing: ExportedList[Any]) -> list[tuple[str, Record]]:
        """Each with its name."""
        rows = self.root.records(listing.key)
        return [(": ".join(said(row, column) for column in listing.naming), row) for row in rows]

    def records(self, listing: ExportedList[Kind]) -> dict[str, Kind]:
        """By the names that their rows should have."""
        return {
            ": ".join(cell(self.links, listing, entry, column) for column in listing.naming): entry
            for entry in listing.records(self.links.sidecar)
        }

    def pairs(self, listing: ExportedList[Kind]) -> Iterator[tuple[Record, Kind]]:
        records = self.records(listing)
        return ((row, records[name]) for name, row in self.rows(listing) if name in records)

    def differences(self, listing: ExportedList[Any]) -> Iterator[Problem]:
        key, rows, records = listing.key, self.rows(listing), self.records(listing)
        exported = {name for name, _ in rows}
        for name, record in records.items():
            if name not in exported:
                message = f"`{key}` lacks the sidecar's {record}."
                yield Problem(self.root.place(key), message, related=(record.place(),))
        for name, row in rows:
            if name not in records:
                yield Problem(
                    row.place(), f"`{key}` has `{name}`, and the sidecar has no such record for it."
                )


def said(row: Record, key: str) -> str:
    return text_of(row.fields.get(key))
