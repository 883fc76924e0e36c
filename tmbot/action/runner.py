"""Talking to the runner: its log, its step summary, its outputs and its workspace."""

import os
import posixpath
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from tmbot.action.inputs import secrets_in
from tmbot.base import limits
from tmbot.base.errors import StageError
from tmbot.base.files import write_file
from tmbot.base.tree import FolderTree
from tmbot.github.checks import CheckAnnotation, Level
from tmbot.views.escape import cut_to_bytes, markdown, terminal

SUMMARY_BYTES = limits.MIB  # one byte more, and the runner drops the whole summary

_SHORTEST_SECRET = 8
_ANNOTATIONS_PER_LEVEL = 10
_COMMANDS = {Level.FAILURE: "error", Level.WARNING: "warning", Level.NOTICE: "notice"}
_IN_MESSAGES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTIES = _IN_MESSAGES | {":": "%3A", ",": "%2C"}


class StepOutput(StrEnum):
    OUTCOME = "outcome"
    OK = "ok"
    ACCEPTED = "accepted"
    ERRORS = "errors"
    WARNINGS = "warnings"
    MISSES = "misses"
    CATCH_RATE = "catch-rate"
    BACKED_RATE = "backed-rate"
    CRY_WOLF_RATE = "cry-wolf-rate"
    FOLDER = "folder"
    SCORECARD = "scorecard"
    REPORT = "report"
    SARIF = "sarif"
    COMMENT_URL = "comment-url"
    ISSUE_URL = "issue-url"
    PULL_REQUEST_URL = "pull-request-url"
    BUNDLE = "bundle"
    HEADLINE_ELIGIBLE = "headline-eligible"
    MATRIX = "matrix"


class Runner:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self.workspace = FolderTree(Path(environment.get("GITHUB_WORKSPACE") or "."))
        self._environment = environment
        self._secrets = [secret for secret in secrets_in(environment) if len(secret) >= _SHORTEST_SECRET]
        self._summary_room = SUMMARY_BYTES
        self._annotated: Counter[Level] = Counter()

    def redact(self, text: str) -> str:
        """The runner masks secrets in its log, and nothing does in a comment or a file."""
        for secret in self._secrets:
            text = text.replace(secret, "***").replace(markdown(secret), "***")
        return text

    def log(self, text: str) -> None:
        _print(terminal(self.redact(text)).rstrip("\n"))

    def say(self, level: Level, message: str) -> None:
        """A line of the log that the run's page also shows."""
        self._command(level, message, {"title": "tmbot"})

    def annotate(self, annotations: Iterable[CheckAnnotation]) -> None:
        """As many as the runner keeps. They need no token."""
        for annotation in annotations:
            if self._annotated[annotation.level] < _ANNOTATIONS_PER_LEVEL:
                place = annotation.place
                where = {"file": place.path, "line": str(place.line), "endLine": str(place.end_line)}
                self._command(annotation.level, annotation.message, where | {"title": annotation.title})

    def summarize(self, page: str) -> None:
        if self._summary_room > len("…".encode()):
            text = cut_to_bytes(self.redact(page).rstrip("\n") + "\n\n", self._summary_room)
            self._summary_room -= len(text.encode(errors="replace"))
            self._append("GITHUB_STEP_SUMMARY", text)

    def set_outputs(self, outputs: Mapping[StepOutput, object]) -> None:
        for name, value in outputs.items():
            text = str(value).lower() if isinstance(value, bool) else self.redact(str(value))
            end = os.urandom(16).hex()  # a value that could guess it could forge another output
            is_one_line = text.isprintable()
            self._append(
                "GITHUB_OUTPUT", f"{name}={text}\n" if is_one_line else f"{name}<<{end}\n{text}\n{end}\n"
            )

    def save(self, folder: str, files: Mapping[str, str]) -> None:
        """Into the workspace, and as its owner's: the container is root, and later steps are not."""
        for name, text in files.items():
            file = self.workspace.locate(posixpath.join(folder, name))
            write_file(file, self.redact(text))
            self.hand_over(file)

    def hand_over(self, path: Path) -> None:
        """Give a file or folder, and the folders that lead to it, to the owner of the workspace."""
        root = self.workspace.root
        owner = root.stat()
        for each in (*path.rglob("*"), path, *path.parents):
            if each.is_relative_to(root):
                with suppress(PermissionError, FileNotFoundError):
                    os.chown(each, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def _command(self, level: Level, message: str, properties: Mapping[str, str]) -> None:
        def escaped(text: str, escapes: dict[str, str]) -> str:
            return terminal(self.redact(text)).translate(str.maketrans(escapes))

        self._annotated[level] += 1
        listed = ",".join(f"{name}={escaped(value, _IN_PROPERTIES)}" for name, value in properties.items())
        _print(f"::{_COMMANDS[level]} {listed}::{escaped(message, _IN_MESSAGES)}")

    def _append(self, variable: str, text: str) -> None:
        if path := self._environment.get(variable):
            try:
                with Path(path).open("ab") as file:
                    file.write(text.encode(errors="replace"))
            except OSError as error:
                raise StageError(f"cannot write to {variable}: {error.strerror}", place=path) from error


def _print(line: str) -> None:
    sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()
