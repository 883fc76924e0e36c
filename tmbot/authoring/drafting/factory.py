"""From what a user asks for to a generator."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tmbot.authoring.drafting.command import AgentGenerator, CommandGenerator, Launcher
from tmbot.authoring.drafting.generator import Generator
from tmbot.authoring.drafting.llm import LlmGenerator
from tmbot.authoring.drafting.offline import SurveyGenerator
from tmbot.authoring.generator_kinds import COMMAND_SECONDS, PLACEHOLDERS, GeneratorKind
from tmbot.base.commands import CommandTemplate
from tmbot.base.errors import InputError
from tmbot.llm.client import Llm


@dataclass(frozen=True)
class GeneratorSettings:
    kind: GeneratorKind = GeneratorKind.SURVEY
    llm: Llm | None = None
    command: str = ""
    agent_model: str = ""
    timeout: float = COMMAND_SECONDS
    skill_dir: Path | None = None


def make_generator(settings: GeneratorSettings, environment: Mapping[str, str]) -> Generator:
    launcher = Launcher(settings.timeout, environment)
    match settings.kind:
        case GeneratorKind.SURVEY:
            return SurveyGenerator()
        case GeneratorKind.LLM if settings.llm:
            return LlmGenerator(settings.llm)
        case GeneratorKind.LLM:
            raise InputError("the llm generator needs an LLM to ask", remedy="Name one with --llm-model.")
        case GeneratorKind.COMMAND:
            template = CommandTemplate.parse(settings.command, PLACEHOLDERS)
            return CommandGenerator(template, launcher, settings.skill_dir)
    return AgentGenerator(settings.kind.value, launcher, settings.agent_model)
