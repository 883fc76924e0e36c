"""The format of the settings. It is apart, so that a repository without the file never pays to load it."""

from tmbot.base.errors import suggestion
from tmbot.base.finding import Severity
from tmbot.base.records import FormatVersion, Record, nested, optional, required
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
from tmbot.config import EVALS_FOLDER, HISTORY_FOLDER, Config, FailOn, ModelEntry, ReviewPolicy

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
    version = FormatVersion(1)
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
