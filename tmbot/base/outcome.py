"""How a stage, or a whole job, ended."""

from collections.abc import Iterable
from enum import StrEnum

from tmbot.base.errors import ExitCode


class Outcome(StrEnum):
    """Worst first."""

    FAIL = "fail"
    ERROR = "error"
    NOT_MEASURED = "not-measured"
    PASS = "pass"

    @classmethod
    def worst(cls, outcomes: Iterable["Outcome"]) -> "Outcome":
        return min(outcomes, key=list(cls).index, default=cls.NOT_MEASURED)

    @classmethod
    def fail_if(cls, fault: object) -> "Outcome":
        return cls.FAIL if fault else cls.PASS

    @property
    def exit_code(self) -> ExitCode:
        """For a stage that was asked for, so measuring nothing is no pass."""
        return {Outcome.PASS: ExitCode.PASSED, Outcome.FAIL: ExitCode.FAILED}.get(
            self, ExitCode.COULD_NOT_RUN
        )
