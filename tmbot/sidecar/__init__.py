"""The sidecar, `threat-model.yaml`. Its records are in `records`, and its fixed words in `vocabulary`."""

from tmbot.sidecar.reading import read_sidecar, sidecar_of
from tmbot.sidecar.records import Entry, Sidecar

__all__ = ["Entry", "Sidecar", "read_sidecar", "sidecar_of"]
