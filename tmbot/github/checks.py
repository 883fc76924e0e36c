"""Check runs, and the commit status. Each is created already completed, so none can be left in progress.

A check run made with a workflow's token joins the commit's oldest suite, and the merge box shows only the
newest of each workflow. So it is the status that can be required: that belongs to the commit itself.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tmbot.base.place import Place
from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import COUNT, TEXT
from tmbot.base.text import shorten
from tmbot.github.client import GitHub, reply_as
from tmbot.github.errors import ForbiddenError, NotFoundError
from tmbot.github.repository import Repository

SUMMARY_BYTES = 65_535
TITLE_BYTES = 255
MESSAGE_BYTES = 4_096  # far below GitHub's 64 KB, and where the runner cuts an annotation in its log
# Twenty requests. Many more would run into the limit of 80 writes a minute.
MOST_ANNOTATIONS = 1_000

_ANNOTATIONS_PER_REQUEST = 50
_STATUS_CHARACTERS = 140
_NEEDS = "checks: write"
_SUPERSEDED = object()
_BEYOND_THE_BASIC_PLANE = re.compile("[\U00010000-\U0010ffff]")


class Conclusion(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    NEUTRAL = "neutral"


class Level(StrEnum):
    """Worst first."""

    FAILURE = "failure"
    WARNING = "warning"
    NOTICE = "notice"


@dataclass(frozen=True)
class CheckAnnotation:
    place: Place
    level: Level
    title: str
    message: str


@dataclass(frozen=True)
class CheckRun:
    name: str
    conclusion: Conclusion
    title: str
    summary: str
    annotations: Sequence[CheckAnnotation] = ()


class _Output(Record):
    annotations_count = optional(COUNT)


class _PostedRun(Record):
    id = required(COUNT)
    external_id = optional(TEXT)
    output = optional(nested(_Output))


@dataclass(frozen=True)
class Checks:
    """The check runs and the status that one run of tmbot puts on one commit."""

    github: GitHub
    repository: Repository
    commit: str
    started: int  # when this run began, in milliseconds; it tells its check runs from those of other runs
    details_url: str = ""

    def publish(self, checks: Sequence[CheckRun]) -> bool:
        """False if a run that began later has reported: GitHub shows whichever check run came last."""
        if self.is_superseded(checks[0]):
            return False
        path, created = f"{self.repository.path}/check-runs", []
        for check in checks:
            if (reply := self._create(path, check)) is _SUPERSEDED:
                return False
            created.append(reply_as(_PostedRun, reply, path))
        was_slow = False
        for run, check in zip(created, checks, strict=True):
            for sent in range(_ANNOTATIONS_PER_REQUEST, len(check.annotations), _ANNOTATIONS_PER_REQUEST):
                self._append(f"{path}/{run.id}", check, sent)
                was_slow = True
        return not (was_slow and self.is_superseded(checks[0]))

    def set_status(self, name: str, check: CheckRun) -> None:
        """What `check` says. A status cannot be neutral, so there its words have to."""
        doubt = "Not everything was measured. " if check.conclusion is Conclusion.NEUTRAL else ""
        request = {
            "context": name,
            "state": "failure" if check.conclusion is Conclusion.FAILURE else "success",
            "description": shorten(_without_emoji(doubt + check.title), _STATUS_CHARACTERS),
            **({"target_url": self.details_url} if self.details_url else {}),
        }
        self.github.write_once(
            "POST",
            f"{self.repository.path}/statuses/{self.commit}",
            request,
            landed=lambda: self.is_superseded(check) or None,  # the same status twice does no harm
            needs="statuses: write",
        )

    def is_superseded(self, check: CheckRun) -> bool:
        return self._has_later(self._named(check.name))

    def _create(self, path: str, check: CheckRun) -> Any:
        external_id = f"tmbot-{self.started}"
        request = {
            "name": check.name,
            "head_sha": self.commit,
            "external_id": external_id,
            "status": "completed",
            "conclusion": check.conclusion,
            "output": _output(check, 0),
            **({"details_url": self.details_url} if self.details_url else {}),
        }

        def landed() -> Any:
            runs = self._named(check.name)
            if self._has_later(runs):
                return _SUPERSEDED
            return next((run.fields for run in runs if run.external_id == external_id), None)

        return self.github.write_once("POST", path, request, landed=landed, needs=_NEEDS)

    def _has_later(self, runs: list[_PostedRun]) -> bool:
        stamps = (re.fullmatch(r"tmbot-(\d+)", run.external_id) for run in runs)
        return any(stamp and int(stamp[1]) > self.started for stamp in stamps)

    def _append(self, path: str, check: CheckRun, sent: int) -> None:
        """An update adds its annotations to those already there, and nothing can remove one."""

        def landed() -> Any:
            run = self.github.record(_PostedRun, path, needs=_NEEDS)
            return run if run.output.annotations_count > sent else None

        self.github.write_once("PATCH", path, {"output": _output(check, sent)}, landed=landed, needs=_NEEDS)

    def _named(self, name: str) -> list[_PostedRun]:
        path = f"{self.repository.path}/commits/{self.commit}/check-runs"
        query = {"check_name": name, "filter": "all"}
        try:
            return list(self.github.records(_PostedRun, path, query, key="check_runs", needs=_NEEDS))
        except (NotFoundError, ForbiddenError):  # not seeing other runs is no reason to withhold this one
            return []


def _output(check: CheckRun, start: int) -> dict[str, object]:
    annotations = [
        {
            "path": annotation.place.path,
            "start_line": annotation.place.line,
            "end_line": annotation.place.end_line,
            "annotation_level": annotation.level,
            "title": _without_emoji(annotation.title),
            "message": _without_emoji(annotation.message),
        }
        for annotation in check.annotations[start : start + _ANNOTATIONS_PER_REQUEST]
    ]
    return {"title": _without_emoji(check.title), "summary": check.summary, "annotations": annotations}


def _without_emoji(text: str) -> str:
    """GitHub has been seen to refuse a check run or a status for a four-byte character in these fields."""
    return _BEYOND_THE_BASIC_PLANE.sub("\ufffd", text)
