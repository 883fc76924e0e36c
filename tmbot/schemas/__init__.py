"""The published JSON Schemas. `python -m tmbot.schemas` writes those that come from a declaration."""
