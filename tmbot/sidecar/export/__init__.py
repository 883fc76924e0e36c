"""The export, `threat-model.json`: a flat, lossy view of the prose and its sidecar."""
