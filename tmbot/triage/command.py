"""The reader that runs the user's own program, once for each report."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tmbot.base.commands import CommandError, CommandTemplate, run_command
from tmbot.base.digest import fingerprint
from tmbot.base.errors import InputError
from tmbot.base.files import write_file
from tmbot.base.progress import Progress, silent
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.command_output import read_output
from tmbot.triage.reading import Identity, Reading, Report

PLACEHOLDERS = ("name", "model", "sidecar", "report", "id", "outdir", "skill_dir")


def parse_command(command: str) -> CommandTemplate:
    return CommandTemplate.parse(command, PLACEHOLDERS)


@dataclass(frozen=True)
class CommandReader:
    """The program runs in the current folder, as it would from a shell, and is given copies to work on."""

    template: CommandTemplate
    environment: Mapping[str, str]
    timeout: float
    skill_dir: Path | None = None
    project: str = ""

    name = "command"
    is_deterministic = False

    def __post_init__(self) -> None:
        if self.skill_dir and not self.skill_dir.is_dir():
            raise InputError(
                "there is no such folder", place=str(self.skill_dir), remedy="Check --skill-dir."
            )

    @property
    def identity(self) -> Identity:
        return Identity(self.name, tuple(self.template.words))

    def read(
        self, model: ThreatModel, reports: Sequence[Report], *, repeat: int = 0, progress: Progress = silent
    ) -> list[Reading]:
        readings: dict[Report, Reading] = {}
        # A dataset lists each vulnerability before its controls, so even the order would be a hint.
        distinct = sorted(dict.fromkeys(reports), key=_opaque_id)
        for report in distinct:
            progress("Running the triage command", len(readings), len(distinct))
            readings[report] = self._read_one(model, report)
        progress("Running the triage command", len(readings), len(distinct))
        return [readings[report] for report in reports]

    def _read_one(self, model: ThreatModel, report: Report) -> Reading:
        with TemporaryDirectory(prefix="tmbot-", ignore_cleanup_errors=True) as scratch:
            arguments = self.template.fill(**self._lay_out(Path(scratch), model, report))
            try:
                output = run_command(
                    arguments, timeout=self.timeout, environment=self.environment, stdin=report.text
                )
            except CommandError as error:
                return Reading(failure=str(error).replace(scratch, "…"))
        return read_output(output, model)

    def _lay_out(self, scratch: Path, model: ThreatModel, report: Report) -> dict[str, object]:
        """Writes the program's files, and gives the value of each placeholder."""

        def copy(folder: str, path: str, content: str | bytes) -> Path:
            file = scratch / folder / PurePosixPath(path).name
            write_file(file, content)
            return file

        (scratch / "out").mkdir()
        return {
            "name": self.project or "-".join(re.findall(r"\w+", model.title.lower())) or "project",
            "model": copy("model", model.path, model.raw),
            "sidecar": copy("model", model.sidecar.path, model.sidecar.raw) if model.sidecar else "",
            "report": copy("report", f"{_opaque_id(report)}.md", report.text + "\n"),
            "id": _opaque_id(report),
            "outdir": scratch / "out",
            "skill_dir": self.skill_dir.resolve() if self.skill_dir else "",
        }


def _opaque_id(report: Report) -> str:
    return f"report-{fingerprint(report.text)}"
