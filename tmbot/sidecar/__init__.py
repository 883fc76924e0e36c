"""The sidecar, `threat-model.yaml`. `records` is the one table of its fields."""

from tmbot.sidecar.fields import Entry
from tmbot.sidecar.records import Sidecar, read_sidecar, sidecar_of

__all__ = ["Entry", "Sidecar", "read_sidecar", "sidecar_of"]
