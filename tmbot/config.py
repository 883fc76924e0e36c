"""The repository's settings, in .github/tmbot.yml. They name no command, endpoint or key."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base.errors import InputError, suggestion
from tmbot.base.finding import Severity
from tmbot.base.tree import Tree
from tmbot.model.discovery import find_model

if TYPE_CHECKING:
    from tmbot.base.records import Record

CONFIG_PATHS = (".github/tmbot.yml", ".github/tmbot.yaml")
HISTORY_FOLDER = ".tmbot/history"
EVALS_FOLDER = ".tmbot/evals"
VERSION = 1


class FailOn(StrEnum):
    """The mildest finding that fails validation."""

    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"


class ModelEntry(NamedTuple):
    path: str
    history: str = HISTORY_FOLDER
    evals: str = EVALS_FOLDER


class Config(NamedTuple):
    models: tuple[ModelEntry, ...] = ()  # empty: find the model
    severities: Mapping[str, Severity | None] = MappingProxyType({})  # None turns a rule off
    fail_on: FailOn = FailOn.ERROR
    cry_wolf_threshold: float | None = None
    packages: tuple[str, ...] = ()  # `ecosystem:name`, to ask OSV for
    advisories: tuple[str, ...] = ()  # ids to ask OSV for


class Selected(NamedTuple):
    entry: ModelEntry
    reason: str  # completes "It was chosen because ..."


def read_config(tree: Tree) -> Config:
    path = next(filter(tree.is_file, CONFIG_PATHS), None)
    if path is None:
        return Config()
    from tmbot.base.data import parse_yaml
    from tmbot.base.records import Record

    data = parse_yaml(tree.read_text(path), path)
    if data.value is None:
        return Config()
    top = Record(data)
    top.require_version("version", VERSION)
    top.refuse_unknown("version", "models", "rules", "fail-on", "history")
    history = top.record("history")
    history.refuse_unknown("packages", "advisories", "cry-wolf-threshold")
    return Config(
        models=_models(top),
        severities=_severities(top.record("rules")),
        fail_on=top.choice("fail-on", FailOn, FailOn.ERROR),
        cry_wolf_threshold=_share(history, "cry-wolf-threshold"),
        packages=_packages(history),
        advisories=history.texts("advisories"),
    )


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


def _models(top: "Record") -> tuple[ModelEntry, ...]:
    entries = []
    for entry in top.records("models", shorthand="path"):
        entry.refuse_unknown("path", "history", "evals")
        history, evals = entry.text("history", HISTORY_FOLDER), entry.text("evals", EVALS_FOLDER)
        entries.append(ModelEntry(entry.text("path").removeprefix("./"), history, evals))
    return tuple(dict.fromkeys(entries))


def _severities(rules: "Record") -> dict[str, Severity | None]:
    if not rules.fields:
        return {}
    from tmbot.base.records import as_flag
    from tmbot.rules.registry import all_rules

    known = all_rules()
    severities: dict[str, Severity | None] = {}
    for rule_id, value in rules.fields.items():
        if rule_id not in known:
            remedy = suggestion(rule_id, known) or "`tmbot explain` lists the rules."
            raise InputError(f"unknown rule `{rule_id}`", place=rules.place(rule_id), remedy=remedy)
        severities[rule_id] = None if as_flag(value) is False else rules.choice(rule_id, Severity)
    return severities


def _share(record: "Record", key: str) -> float | None:
    if key not in record:
        return None
    if not 0 <= (share := record.number(key)) <= 1:
        raise record.wrong(key, "a number from 0 to 1")
    return share


def _packages(history: "Record") -> tuple[str, ...]:
    packages = history.texts("packages")
    if not all(":" in package.strip(":") for package in packages):
        raise history.wrong("packages", "a list of `ecosystem:name`", "Write them like `PyPI:requests`.")
    return packages
