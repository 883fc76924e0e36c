"""The export, `threat-model.json`: a flat, lossy view of the prose and its sidecar."""

from tmbot.sidecar.export.building import build_export, unfilled
from tmbot.sidecar.export.stamp import Stamp

__all__ = ["Stamp", "build_export", "unfilled"]
