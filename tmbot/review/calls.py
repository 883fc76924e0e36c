"""What the page can ask of tmbot."""

import threading
from collections.abc import Callable, Mapping

from tmbot.base.errors import InputError
from tmbot.base.records import Record
from tmbot.review import ending, passages, proposals, questions, reports
from tmbot.review.edits import PendingEdit, preview_json, write_edit
from tmbot.review.sitting import OutdatedError, Sitting
from tmbot.views.shapes import Json

_Call = Callable[[Sitting, Record], Json]

_VIEWS: Mapping[str, _Call] = {
    "status": lambda sitting, request: {},
    "model": passages.model_json,
    "passages": passages.passages_json,
    "reports": reports.reports_json,
    "report": reports.report_json,
    "proposals": proposals.proposals_json,
    "questions": questions.questions_json,
    "ending": ending.ending_json,
}
_DECISIONS: Mapping[str, _Call] = {
    "confirm-passage": passages.confirm_passage,
    "rule": reports.rule,
    "undo": lambda sitting, request: {"undone": sitting.undo()._asdict()},
}
_EDITS: Mapping[str, Callable[[Sitting, Record], PendingEdit]] = {
    "propose": proposals.proposing,
    "answer": questions.answering,
    "require-review": ending.requiring_review,
}


class Calls:
    """Any thread may call. A decision names the revision that it was made on, and holds for no other."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting
        self._lock = threading.Lock()
        self._previews = 0
        self._pending: tuple[int, PendingEdit] | None = None  # the last that was shown, and at what revision
        self._is_over = False

    def answer(self, name: str, request: Record) -> Json:
        sitting = self._sitting
        with self._lock:
            if self._is_over:
                raise InputError("this review has ended", remedy="Run `tmbot review` again.")
            sitting.refresh()
            reply = self._reply(name, request)
            status = {
                "revision": sitting.revision,
                "changed_outside": sitting.changed_outside,
                "undo": sitting.last_saved and sitting.last_saved.label,
            }
        return {**reply, "status": status}

    def end(self) -> Json:
        """Waits for a write that is under way, and lets no other begin. Returns what to commit."""
        with self._lock:
            self._is_over = True
            return ending.commit_json(self._sitting)

    def _reply(self, name: str, request: Record) -> Json:
        sitting = self._sitting
        if name in _VIEWS:
            return _VIEWS[name](sitting, request)
        if name not in (*_DECISIONS, *_EDITS, "write"):
            raise InputError(f"there is no call `{name}`")
        sitting.require(request.integer("revision"))
        if name in _DECISIONS:
            return _DECISIONS[name](sitting, request)
        if name in _EDITS:
            edit = _EDITS[name](sitting, request)
            preview = preview_json(sitting.project, edit)
            self._previews, self._pending = self._previews + 1, (sitting.revision, edit)
            return {**preview, "preview": self._previews}
        if not self._pending or request.integer("preview") != self._previews:
            raise OutdatedError("this is not the edit that was last shown", remedy="Look again.")
        sitting.require(self._pending[0])
        write_edit(sitting, self._pending[1])
        return {}
