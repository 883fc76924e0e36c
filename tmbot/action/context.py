"""What every mode of the action works with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tmbot.action.event import Event
from tmbot.action.inputs import Inputs
from tmbot.action.runner import Runner
from tmbot.base.errors import InputError
from tmbot.base.retry import RetryPolicy
from tmbot.base.tree import FolderTree, GitTree
from tmbot.github.client import GitHub
from tmbot.github.pulls import Pulls
from tmbot.history.sources import Sources
from tmbot.llm.client import Llm
from tmbot.llm.settings import LlmSettings
from tmbot.triage.factory import ReaderKind, ReaderSettings, make_reader
from tmbot.triage.reading import Reader


@dataclass(frozen=True)
class Context:
    inputs: Inputs
    event: Event
    runner: Runner
    github: GitHub
    retry: RetryPolicy
    scratch: Path  # a folder that is gone when the action ends
    started: int  # milliseconds since the epoch; of two runs, the one that began later knows more
    environment: Mapping[str, str] = field(repr=False)

    @property
    def pulls(self) -> Pulls:
        return Pulls(self.github, self.event.repository)

    @property
    def llm_cache(self) -> Path | None:
        return self.runner.workspace.locate(self.inputs.llm_cache) if self.inputs.llm_cache else None

    def sources(self, repository_url: str = "", *, commits: bool = False) -> Sources:
        return Sources.from_environment(
            self.environment,
            repository_url=repository_url,
            token=self.inputs.github_token,
            commits=commits,
            retry=self.retry,
        )

    @cached_property
    def llm(self) -> Llm | None:
        """One client for every stage, so that they share a budget."""
        inputs = self.inputs
        if not inputs.llm_model:
            return None
        if self.llm_cache and _is_committed(self.runner.workspace, self.llm_cache):
            problem = "the folder of `llm-cache` is committed, so a pull request could forge its answers"
            raise InputError(problem, place=inputs.llm_cache, remedy="Keep it with actions/cache instead.")
        settings = LlmSettings(
            inputs.llm_model,
            inputs.llm_provider,
            inputs.llm_endpoint,
            key=inputs.llm_key,
            timeout=inputs.triage_timeout,
            budget=inputs.llm_budget,
            context=inputs.llm_context,
            reply_tokens=inputs.llm_reply_tokens,
            effort=inputs.llm_effort,
            workspace=inputs.llm_workspace,
            cache=self.llm_cache,
        )
        return Llm(settings, self.environment)

    @cached_property
    def reader(self) -> Reader:
        inputs = self.inputs
        if inputs.triager is ReaderKind.LLM and not self.llm:
            raise InputError("the llm reader needs an LLM", remedy="Name one with the input `llm-model`.")
        if inputs.triager is ReaderKind.COMMAND and not inputs.triage_command:
            raise InputError("the command reader needs a command", remedy="Give the input `triage-command`.")
        settings = ReaderSettings(
            inputs.triager,
            llm=self.llm,
            command=inputs.triage_command,
            timeout=inputs.triage_timeout,
            project=self.event.repository.name,
        )
        return make_reader(settings, self.environment)


def _is_committed(workspace: FolderTree, folder: Path) -> bool:
    if not (revision := workspace.revision):
        return False
    committed = GitTree(revision.git, revision.commit, revision.prefix)
    return committed.is_folder(folder.relative_to(workspace.root).as_posix())
