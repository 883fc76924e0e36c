"""The generators that run a program: the user's own command, or an agent's command line."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from tmbot.authoring.drafting import prompts
from tmbot.authoring.drafting.generator import PREDICTIONS, Assignment, Files, Repair
from tmbot.base import limits
from tmbot.base.commands import CommandError, CommandTemplate, run_command
from tmbot.base.errors import InputError, StageError
from tmbot.base.files import read_bytes, write_file
from tmbot.base.tree import Tree
from tmbot.model.companions import EXPORT, PROSE, SIDECAR

# Labelled reports would give the answers away, and an agent would obey the repository's settings for it.
_WITHHELD = re.compile(
    r"(?:^|/)(?:\.(?:git|tmbot|claude|codex|copilot|agents)|\.github/(?:hooks|skills|agents)|tmbot-out)/"
    r"|(?:^|/)(?:corpus|corpus\.draft|episodes|reports|predictions|rulings|readings)\.jsonl?$"
    r"|(?:^|/)(?:\.mcp\.json|(?:AGENTS|CLAUDE)\.md)$",
    re.IGNORECASE,
)
_LABEL = b'"ground_truth'  # in a corpus or a dataset of any name


def _copy_tree(tree: Tree, folder: Path) -> None:
    """Plain files alone: no link, no history, and nothing that can be executed."""
    # A commit can be made to hold a path with `..` in it.
    paths = (
        path for path in sorted(tree.paths) if not _WITHHELD.search(path) and ".." not in path.split("/")
    )
    try:
        folder.mkdir()
        for path, content in tree.read_many(paths):
            if path.endswith((".json", ".jsonl")) and _LABEL in content:
                continue
            file = folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    except OSError as error:
        problem = f"cannot copy the repository for the generator: {error.strerror}"
        raise StageError(problem, remedy="Check the free space of the temporary folder.") from error


_TASK = "tmbot-task.md"
# Each may read the copy and nothing more. The draft is its reply, so it needs no right to write.
AGENTS = {
    "claude": (
        *("claude", "-p", "--tools", "Read,Glob,Grep", "--restricted", "--permission-prompts", "none"),
        *("--safe-mode", "--strict-mcp-config", "--no-session-persistence"),
    ),
    "codex": (
        *("codex", "exec", "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check"),
        *("--ignore-user-config", "--ignore-rules", "-"),
    ),
    # It refuses to run unattended without --allow-all-tools, which here covers only those that read.
    # Its search is called `rg` under some LLMs.
    "copilot": (
        *("copilot", "-p", f"Do what {_TASK} says.", "-s"),
        *("--available-tools", "view", "grep", "rg", "glob"),
        *("--allow-all-tools", "--no-ask-user", "--no-custom-instructions", "--disable-builtin-mcps"),
        "--no-auto-update",
    ),
}
_SIGN_IN = (
    "Check that it is signed in. tmbot has it skip its settings, which can name programs to run, so give a "
    "login or gateway that is set there through the environment, or start it with `--command`."
)


@dataclass(frozen=True)
class Launcher:
    timeout: float
    environment: Mapping[str, str] = field(repr=False)

    def run(self, arguments: list[str], source: Path, prompt: str) -> str:
        # These two would name the real checkout.
        environment = {**self.environment, "PWD": str(source), "OLDPWD": str(source)}
        return run_command(
            arguments, timeout=self.timeout, environment=environment, folder=source, stdin=prompt
        )


@dataclass(frozen=True)
class CommandGenerator:
    template: CommandTemplate
    launcher: Launcher
    skill_dir: Path | None = None
    name = "command"
    can_repair = True

    @property
    def needs_source(self) -> bool:
        return any("{source}" in word or "{prompt}" in word for word in self.template.words)

    def write(self, assignment: Assignment, repair: Repair | None = None) -> Files:
        with _working_copy(assignment) as source:
            out, corpus, task = (source.parent / name for name in ("out", "corpus.jsonl", _TASK))
            prompt = _prompt(assignment, repair, f"Write the whole document to {out / PROSE}.")
            write_file(task, prompt)
            write_file(corpus, assignment.reports)
            out.mkdir()
            for name, content in repair.files.items() if repair else ():
                write_file(out / name, content)
            arguments = _anchored(self.template).fill(
                name=assignment.name,
                repo=assignment.url or source,
                ref=assignment.ref,
                corpus=corpus if assignment.reports else "",
                outdir=out,
                skill_dir=self.skill_dir.resolve() if self.skill_dir else "",
                source=source,
                prompt=task,
            )
            self.launcher.run(arguments, source, prompt)
            files = dict(_collected(out, [PREDICTIONS] if assignment.reports else []))
        if not files.get(PROSE, b"").strip():
            raise CommandError(f"the command wrote no {PROSE}", remedy=f"Have it write {{outdir}}/{PROSE}.")
        return files


@dataclass(frozen=True)
class AgentGenerator:
    name: str  # one of AGENTS
    launcher: Launcher
    model: str = ""
    can_repair = True
    needs_source = True

    def write(self, assignment: Assignment, repair: Repair | None = None) -> Files:
        prompt = _prompt(assignment, repair, "Reply with the whole document, and nothing else.")
        with _working_copy(assignment) as source:
            write_file(source / _TASK, prompt)
            choice = ["--model", self.model] if self.model else []
            try:
                reply = self.launcher.run([*AGENTS[self.name], *choice], source, prompt)
            except CommandError as error:
                raise CommandError(error.problem, remedy=error.remedy or _SIGN_IN) from error
        # Agents like to say a word first, and to fence what they were asked for.
        before, title, rest = f"\n{reply}".partition("\n# ")
        if not title:
            raise CommandError(f"{self.name} replied with no document", remedy=_SIGN_IN)
        document = rest.rpartition("\n```")[0] if before.count("```") % 2 else rest
        return {PROSE: f"# {(document or rest).strip()}\n".encode()}


def _prompt(assignment: Assignment, repair: Repair | None, delivery: str) -> str:
    where = f"The project's source is in the working directory. {delivery}"
    return f"{prompts.INSTRUCTIONS}\n\n{where}\n\n{prompts.material(assignment, repair)}\n"


@contextmanager
def _working_copy(assignment: Assignment) -> Iterator[Path]:
    with TemporaryDirectory(prefix="tmbot-", ignore_cleanup_errors=True) as scratch:
        source = Path(scratch, "source")
        _copy_tree(assignment.tree, source)
        yield source


def _anchored(template: CommandTemplate) -> CommandTemplate:
    """`python draft.py` means the user's script, and never a file of that name in the copy."""

    def anchor(word: str, is_program: bool) -> str:
        is_path = "/" in word if is_program else os.path.isfile(word)  # noqa: PTH113 - a word may be too long
        here = str(Path.cwd()).replace("{", "{{").replace("}", "}}")
        return f"{here}/{word}" if is_path and not word.startswith(("/", "{")) else word

    return CommandTemplate(tuple(anchor(word, not index) for index, word in enumerate(template.words)))


def _collected(out: Path, others: list[str]) -> Iterator[tuple[str, bytes]]:
    for name in (PROSE, SIDECAR, EXPORT, *others):
        # A link could pass any file of the machine off as the draft.
        if (file := out / name).is_file() and not file.is_symlink():
            try:
                yield name, read_bytes(file, limits.DOCUMENT_BYTES)
            except InputError as error:
                raise CommandError(f"the command's {name}: {error.problem}") from error
