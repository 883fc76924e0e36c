"""The repository's settings, in .github/tmbot.yml. They name no command, endpoint or key."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from tmbot.base.data import parse_yaml
from tmbot.base.errors import suggestion
from tmbot.base.finding import Finding, Severity
from tmbot.base.records import Record, Version, nested, optional, required
from tmbot.base.shapes import (
    FLAG,
    SHARE,
    SOME_TEXT,
    TEXT,
    TEXTS,
    Shape,
    Value,
    as_flag,
    list_of,
    mapping_of,
    matching,
    one_of,
)
from tmbot.base.tree import Tree
from tmbot.model.discovery import find_model

CONFIG_PATHS = (".github/tmbot.yml", ".github/tmbot.yaml")
HISTORY_FOLDER = ".tmbot/history"
EVALS_FOLDER = ".tmbot/evals"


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


_LEVEL = one_of(Severity)
_PACKAGE = matching("[^:]+:.+", "`ecosystem:name`", "Write it like `PyPI:requests`.")
_URL = matching(r"https?://[A-Za-z0-9.-]+(:[0-9]{1,5})?(/\S*)?", "an https address")


def _severity(value: Value) -> Severity | None:
    from tmbot.rules.registry import all_rules

    if value.key not in (known := all_rules()):
        remedy = suggestion(value.key, known) or "`tmbot explain` lists the rules."
        raise value.fault(f"unknown rule `{value.key}`", remedy)
    return None if as_flag(value.raw) is False else _LEVEL.convert(value)


_SEVERITY = Shape(f"{_LEVEL.expected}, off", {"enum": [*Severity, "off", False]}, _severity, None)


class _Model(Record, closed=True):
    path = required(SOME_TEXT)
    history = optional(TEXT, HISTORY_FOLDER, about=f"Its dataset; {HISTORY_FOLDER} by default.")
    evals = optional(TEXT, EVALS_FOLDER, about=f"Its eval rows; {EVALS_FOLDER} by default.")


class _History(Record, closed=True):
    packages = optional(list_of(_PACKAGE, lone=True), about="Packages to ask OSV for, as ecosystem:name.")
    advisories = optional(TEXTS, about="Advisory ids to ask OSV for.")
    feeds = optional(list_of(_URL, lone=True), about="Where the project publishes its advisories, as JSON.")
    infers_packages = optional(FLAG, True, key="infer-packages", about="Ask OSV for the manifests' packages.")
    fuzzer_findings = optional(FLAG, key="fuzzer-findings", about="Take OSS-Fuzz's records too.")
    cry_wolf_threshold = optional(
        SHARE, None, key="cry-wolf-threshold", about="Fail above this share of rejected reports called valid."
    )


class SettingsFile(Record, closed=True):
    version = Version(1)
    models = optional(
        list_of(nested(_Model, "path"), lone=True),
        about="The models to check. Without it, the model is found.",
    )
    rules = optional(
        mapping_of(_SEVERITY), about="A severity for each rule that is to differ from its default."
    )
    fail_on = optional(
        one_of(FailOn), FailOn.ERROR, key="fail-on", about="The mildest finding that fails validation."
    )
    review = optional(
        one_of(ReviewPolicy),
        ReviewPolicy.ADVISORY,
        about="Whether an edit of the model that is not proven harmless fails a change until it is accepted.",
    )
    history = optional(nested(_History))

    def config(self) -> Config:
        models = (ModelEntry(each.path.removeprefix("./"), each.history, each.evals) for each in self.models)
        return Config(
            models=tuple(dict.fromkeys(models)),
            severities=self.rules,
            fail_on=self.fail_on,
            review=self.review,
            cry_wolf_threshold=self.history.cry_wolf_threshold,
            packages=self.history.packages,
            advisories=self.history.advisories,
            feeds=self.history.feeds,
            infers_packages=self.history.infers_packages,
            fuzzer_findings=self.history.fuzzer_findings,
        )


def read_config(tree: Tree) -> Config:
    path = next(filter(tree.is_file, CONFIG_PATHS), None)
    if path is None:
        return Config()
    data = parse_yaml(tree.read_text(path), path)
    return Config() if data.value is None else SettingsFile(data).config()


def select_models(tree: Tree, config: Config, named: str = "") -> list[Selected]:
    """The file that was named, or else those of the settings, or else the one that is found."""
    if named:
        entry = next((entry for entry in config.models if entry.path == named), ModelEntry(named))
        return [Selected(entry, "it was named")]
    if config.models:
        return [Selected(entry, f"{CONFIG_PATHS[0]} names it") for entry in config.models]
    found = find_model(tree)
    return [Selected(ModelEntry(found.path), found.reason)]


def main_model_path(tree: Tree, named: str = "") -> str:
    """For whatever works on one model only: the first that is selected."""
    return select_models(tree, read_config(tree), named)[0].entry.path
