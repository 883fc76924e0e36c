"""The repository's settings, in .github/tmbot.yml. They name no command, key or LLM."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from tmbot.base.finding import Finding, Severity
from tmbot.base.tree import Tree
from tmbot.model.discovery import OtherModel, find_model
from tmbot.model.prose import Prose
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel

CONFIG_PATHS = (".github/tmbot.yml", ".github/tmbot.yaml")
HISTORY_FOLDER = ".tmbot/history"
EVALS_FOLDER = ".tmbot/evals"

NAMED = "it was named"  # as the reason why a model was selected


class FailOn(StrEnum):
    """The mildest finding that fails validation."""

    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"

    def failing(self, findings: Iterable[Finding]) -> list[Finding]:
        if self is FailOn.NEVER:
            return []
        return [finding for finding in findings if finding.severity.rank <= Severity(self).rank]


class ReviewPolicy(StrEnum):
    """What an edit of the model that is not proven harmless does to a change's check."""

    ADVISORY = "advisory"  # neutral
    REQUIRED = "required"  # a failure, until a maintainer accepts it


class ModelEntry(NamedTuple):
    path: str
    history: str = HISTORY_FOLDER
    evals: str = EVALS_FOLDER


class Config(NamedTuple):
    models: tuple[ModelEntry, ...] = ()  # empty: find the model
    severities: Mapping[str, Severity | None] = MappingProxyType({})  # None turns a rule off
    fail_on: FailOn = FailOn.ERROR
    review: ReviewPolicy = ReviewPolicy.ADVISORY
    cry_wolf_threshold: float | None = None
    packages: tuple[str, ...] = ()  # `ecosystem:name`, to ask OSV for
    advisories: tuple[str, ...] = ()  # ids to ask OSV for
    feeds: tuple[str, ...] = ()  # URLs of the project's own advisories
    infers_packages: bool = True
    fuzzer_findings: bool = False


class Selected(NamedTuple):
    entry: ModelEntry
    reason: str  # completes "It was chosen because ..."
    prose: Prose | None = None  # if it was parsed while it was being found
    others: tuple[OtherModel, ...] = ()  # that were found too, and are not checked

    def read(self, tree: Tree) -> ThreatModel:
        """From the tree that it was selected in."""
        return read_model(tree, self.entry.path, self.prose)


def read_config(tree: Tree) -> Config:
    path = next(filter(tree.is_file, CONFIG_PATHS), None)
    if path is None:
        return Config()
    from tmbot.base.data import parse_yaml
    from tmbot.config.file import SettingsFile

    data = parse_yaml(tree.read_text(path), path)
    return Config() if data.value is None else SettingsFile(data).config()


def select_models(tree: Tree, config: Config, named: str = "") -> list[Selected]:
    """The file that was named, or else those of the settings, or else the one that is found."""
    if named:
        entry = next((entry for entry in config.models if entry.path == named), ModelEntry(named))
        return [Selected(entry, NAMED)]
    if config.models:
        return [Selected(entry, f"{CONFIG_PATHS[0]} names it") for entry in config.models]
    found = find_model(tree)
    return [Selected(ModelEntry(found.path), found.reason, found.prose, found.others)]


def read_main_model(tree: Tree, named: str = "") -> ThreatModel:
    """For whatever works on one model only: the first that is selected."""
    return select_models(tree, read_config(tree), named)[0].read(tree)
