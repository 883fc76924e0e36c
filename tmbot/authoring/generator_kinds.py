"""What the flags and inputs know of generators. It imports none, since most runs draft nothing."""

from enum import StrEnum

PLACEHOLDERS = ("name", "repo", "ref", "corpus", "outdir", "skill_dir", "source", "prompt")
REPAIR_ATTEMPTS = 2
COMMAND_SECONDS = 1800


class GeneratorKind(StrEnum):
    SURVEY = "survey"
    LLM = "llm"
    COMMAND = "command"
    CLAUDE = "claude"
    CODEX = "codex"
    COPILOT = "copilot"

    @property
    def runs_a_program(self) -> bool:
        return self not in (GeneratorKind.SURVEY, GeneratorKind.LLM)

    @property
    def is_agent(self) -> bool:
        return self.runs_a_program and self is not GeneratorKind.COMMAND
