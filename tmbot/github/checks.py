"""Check runs. Each is created already completed, so no failure can leave one in progress."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tmbot.base.place import Place
from tmbot.github.client import GitHub
from tmbot.github.errors import NotFoundError
from tmbot.github.repository import Repository

SUMMARY_BYTES = 65_535
TITLE_BYTES = 255
MESSAGE_BYTES = 4_096  # far below GitHub's 64 KB, and where the runner cuts an annotation in its log
# Twenty requests. Many more would run into the limit of 80 writes a minute.
MOST_ANNOTATIONS = 1_000

_ANNOTATIONS_PER_REQUEST = 50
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


@dataclass(frozen=True)
class Checks:
    """The check runs that one run of tmbot puts on one commit."""

    github: GitHub
    repository: Repository
    commit: str
    started: int  # when this run began, in milliseconds; it tells its check runs from those of other runs
    details_url: str = ""

    def publish(self, checks: Sequence[CheckRun]) -> bool:
        """False if a run that began later has reported: GitHub shows whichever check run came last."""
        if self._is_superseded(self._named(checks[0].name)):
            return False
        paths = []
        for check in checks:
            if (created := self._create(check)) is _SUPERSEDED:
                return False
            paths.append(f"{self.repository.path}/check-runs/{created['id']}")
        for path, check in zip(paths, checks, strict=True):
            for sent in range(_ANNOTATIONS_PER_REQUEST, len(check.annotations), _ANNOTATIONS_PER_REQUEST):
                self._append(path, check, sent)
        return True

    def _create(self, check: CheckRun) -> Any:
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
            if self._is_superseded(runs):
                return _SUPERSEDED
            return next((run for run in runs if run.get("external_id") == external_id), None)

        path = f"{self.repository.path}/check-runs"
        return self.github.write_once("POST", path, request, landed=landed, needs=_NEEDS)

    def _is_superseded(self, runs: list[dict[str, Any]]) -> bool:
        stamps = (re.fullmatch(r"tmbot-(\d+)", run.get("external_id") or "") for run in runs)
        return any(stamp and int(stamp[1]) > self.started for stamp in stamps)

    def _append(self, path: str, check: CheckRun, sent: int) -> None:
        """An update adds its annotations to those already there, and nothing can remove one."""

        def landed() -> Any:
            run = self.github.get(path, needs=_NEEDS)
            return run if run["output"]["annotations_count"] > sent else None

        self.github.write_once("PATCH", path, {"output": _output(check, sent)}, landed=landed, needs=_NEEDS)

    def _named(self, name: str) -> list[dict[str, Any]]:
        path = f"{self.repository.path}/commits/{self.commit}/check-runs"
        query = {"check_name": name, "filter": "all"}
        try:
            return list(self.github.items(path, query, key="check_runs", needs=_NEEDS))
        except NotFoundError:  # not being able to see other runs is no reason to withhold this one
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
    """GitHub has been seen to refuse a whole check run for a four-byte character in these fields."""
    return _BEYOND_THE_BASIC_PLANE.sub("\ufffd", text)
