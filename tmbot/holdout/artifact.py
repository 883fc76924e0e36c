"""A file of the protocol, read once: the bytes that are hashed are the bytes that are scored."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from tmbot.base.data import Data, parse_json
from tmbot.base.digest import sha256_hex
from tmbot.base.errors import InputError
from tmbot.base.files import read_bytes, shareable
from tmbot.base.records import FormatVersion, Record, optional, required
from tmbot.base.shapes import COMMIT, SOME_TEXT, TEXT, matching
from tmbot.base.text import decode, fold
from tmbot.holdout.task import (
    CONTEXTSEC_LABELS,
    CONTEXTSEC_PREDICTIONS,
    DISPOSITIONS,
    PACKS,
    Task,
)

REPOSITORY = matching(r"https://github\.com/[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+", "https://github.com/OWNER/NAME")
DIGEST = matching("sha256:[0-9a-f]{64}", "`sha256:` and 64 lower-case hex digits")


class HoldoutRecord(Record):
    def refuse_unknown(self, *known: str) -> None:
        supplied = [key for key in self.fields if fold(key) in ("supportclass", "support", "supported")]
        for key in supplied:
            self.refuse(key, "a support class may not be supplied: the evaluator derives it")
        super().refuse_unknown(*known, *supplied)


class OwnFile(HoldoutRecord):
    """What opens each file of tmbot's own task."""

    schema_url = optional(TEXT, key="$schema")
    schema_version = FormatVersion(2)


class BoundFile(OwnFile):
    """A blind copy, or the predictions that were made from it."""

    labels_digest = optional(DIGEST, about="Version 2 has none if the cases were copied before labelling.")

    def named_labels(self) -> str:
        if self.schema_version == 1:
            self.require("labels_digest")
        return self.labels_digest


class CaseSource(HoldoutRecord):
    """What names a case, in every file."""

    id = required(SOME_TEXT)
    repository = required(REPOSITORY)
    commit = required(COMMIT)


class FileRole(StrEnum):
    LABELS = "labels"
    PREDICTIONS = "predictions"

    @property
    def predicate_type(self) -> str:
        return f"urn:tmbot:holdout:{self}:v1"


CASES = "cases"  # the kind of a manifest's blind copy, which is never signed
_CONTEXTSEC_KINDS = {CONTEXTSEC_LABELS: FileRole.LABELS, CONTEXTSEC_PREDICTIONS: FileRole.PREDICTIONS}


@dataclass(frozen=True)
class Artifact:
    data: Data
    digest: str
    task: Task
    kind: str

    @property
    def path(self) -> str:
        return self.data.path

    def require(self, *kinds: str) -> "Artifact":
        if self.kind not in kinds:
            problem = f"expected {' or '.join(kinds)}, found {self.kind}"
            raise InputError(problem, place=self.path, remedy="Check which file goes where.")
        return self


def digest_of(content: str | bytes) -> str:
    return f"sha256:{sha256_hex(content)}"


def header(kind: str, version: int = 1) -> dict[str, object]:
    """How `read_artifact` knows a file of tmbot's own task. `version` is the oldest that fits it."""
    return {"schema_version": version, "kind": f"holdout-{kind}"}


def read_artifact(path: Path) -> Artifact:
    return parse_artifact(read_bytes(path), shareable(path))


def parse_artifact(content: bytes, path: str) -> Artifact:
    data = parse_json(decode(content, path), path)
    return Artifact(data, digest_of(content), *_recognise(Record(data)))


def _recognise(top: Record) -> tuple[Task, str]:
    if contextsec_kind := _CONTEXTSEC_KINDS.get(top.text("$schema", "")):
        return PACKS, contextsec_kind
    for kind in (*FileRole, CASES):
        if top.text("kind", "") == header(kind)["kind"]:
            OwnFile(top.whole)  # refuses a version from the future
            return DISPOSITIONS, kind
    problem = "this is no holdout file: it has neither tmbot's `kind` nor the `$schema` of ContextSec v0.4.0"
    raise InputError(problem, place=top.place(), remedy="Start from `tmbot holdout template`.")
