"""What an export says that neither the model's claims nor its sidecar do: what it is an export of."""

from dataclasses import dataclass, field, fields
from typing import Any

from tmbot.model.threat_model import Companion

COMMIT = r"(?!0+\b)[0-9a-f]{7,40}"


@dataclass(frozen=True)
class Stamp:
    """A value that is not known is empty."""

    repository: str = ""
    commit: str = ""
    date: str = ""
    scope_subpath: str = ""
    scan_config: dict[str, Any] = field(default_factory=dict)  # written by hand, so never thrown away

    def otherwise(self, other: "Stamp") -> "Stamp":
        """This one, with what it lacks taken from the other."""
        return Stamp(*(getattr(self, one.name) or getattr(other, one.name) for one in fields(self)))


def stamp_of_export(export: Companion | None) -> Stamp:
    value = export.data.value if export and export.data else None
    if not isinstance(value, dict):
        return Stamp()
    blank = Stamp()
    kept = {
        one.name: value[one.name]
        for one in fields(Stamp)
        if isinstance(value.get(one.name), type(getattr(blank, one.name)))
    }
    return Stamp(**kept)
