"""The sidecar, `threat-model.yaml`. `records` is the one table of its fields."""

from tmbot.sidecar.fields import SidecarEntry
from tmbot.sidecar.file import Sidecar, read_sidecar, sidecar_of

__all__ = ["Sidecar", "SidecarEntry", "read_sidecar", "sidecar_of"]
