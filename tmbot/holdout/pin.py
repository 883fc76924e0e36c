"""Exactly which reader made the predictions: its version, its commit, and digests of its parts."""

import json
import re
from importlib import metadata
from pathlib import Path

from tmbot import __version__
from tmbot.base.errors import InputError
from tmbot.base.git import Git
from tmbot.base.shapes import COMMIT_ID
from tmbot.holdout.artifact import digest_of
from tmbot.triage.reading import Reader

_PACKAGE = Path(__file__).parent.parent
_PARTS = {
    "rules_digest": ("rules", "sidecar"),
    "router_digest": ("triage/router.py", "triage/gate.py", "triage/quotations.py", "model/vocabulary.py"),
    "reader_digest": ("text", "model", "sidecar", "triage", "llm"),  # parsing, ranking and every prompt
    "schemas_digest": ("schemas",),
}


def pin(reader: Reader, commit: str) -> dict[str, object]:
    return {
        "tool_version": __version__,
        "git_commit": _commit(commit),
        "reader": reader.identity.title,
        "deterministic": reader.is_deterministic,
        **{key: _digest_of_sources(parts) for key, parts in _PARTS.items()},
        "settings_digest": digest_of(json.dumps(reader.identity.settings)),
    }


def _commit(given: str) -> str:
    known = _commit_of_clone() or _commit_of_install()
    if given and known and given != known:
        raise InputError(f"this tmbot is at {known}, not at {given}", remedy="Install the pinned commit.")
    if not re.fullmatch(COMMIT_ID, commit := known or given):
        remedy = "Give the full commit that it was built from, with --tool-commit."
        raise InputError("this tmbot does not know its own commit", remedy=remedy)
    return commit


def _commit_of_clone() -> str | None:
    # Not any repository around it: a virtual environment often lies inside another project's.
    return Git(_PACKAGE.parent).commit_of("HEAD") if (_PACKAGE.parent / ".git").exists() else None


def _commit_of_install() -> str:
    """An installer records it when it installs from a git URL (PEP 610)."""
    origin = json.loads(metadata.distribution("tmbot").read_text("direct_url.json") or "{}")
    return str(origin.get("vcs_info", {}).get("commit_id", ""))


def _digest_of_sources(parts: tuple[str, ...]) -> str:
    files = {
        file.relative_to(_PACKAGE).as_posix(): digest_of(file.read_bytes())
        for part in parts
        for file in (_PACKAGE / part, *(_PACKAGE / part).rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }
    return digest_of(json.dumps(files, sort_keys=True))
