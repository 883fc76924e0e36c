"""The action's inputs. A field here is an input in action.yml, with hyphens, and has the same default."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

from tmbot.authoring.generator_kinds import GeneratorKind
from tmbot.base.data import Data
from tmbot.base.errors import InputError
from tmbot.base.records import Record
from tmbot.base.shapes import as_flag
from tmbot.base.tree import RESULTS_FOLDER
from tmbot.job import Need
from tmbot.llm.settings import LlmSettings, Provider
from tmbot.triage.factory import COMMAND_SECONDS, ReaderKind

_PLACE = "the action's inputs"
_SECRET_NAMES = ("TOKEN", "LLM-KEY", "LLM_KEY", "API_KEY")


class Mode(StrEnum):
    AUTO = "auto"
    CHECK = "check"
    COMMAND = "command"
    REPLAY = "replay"
    DRAFT = "draft"
    ATTEST = "attest"
    HOLDOUT = "holdout"
    FLEET_PLAN = "fleet-plan"
    FLEET_RUN = "fleet-run"
    FLEET_MERGE = "fleet-merge"


@dataclass(frozen=True, kw_only=True)
class Inputs:
    github_token: str = field(default="", repr=False)
    mode: Mode = Mode.AUTO
    model: str = ""
    name: str = "tmbot"
    history: Need = Need.AUTO
    history_path: str = ""
    comment: bool = True
    checks: bool = True
    accept_label: str = "tmbot-accept"
    out: str = RESULTS_FOLDER
    ref: str = ""
    pull_request: int = 0
    repository: str = ""
    dataset_pull_request: bool = False
    tracking_issue: bool = True
    generator: GeneratorKind = GeneratorKind.SURVEY
    generator_command: str = ""
    triager: ReaderKind = ReaderKind.BUILTIN
    triage_command: str = ""
    triage_timeout: int = COMMAND_SECONDS
    judge: bool = False
    llm_model: str = ""
    llm_provider: Provider = LlmSettings.provider
    llm_endpoint: str = ""
    llm_key: str = field(default="", repr=False)
    llm_budget: int = LlmSettings.budget
    llm_context: int = LlmSettings.context
    llm_reply_tokens: int = 0
    llm_effort: str = ""
    llm_workspace: str = ""
    llm_cache: str = ""
    holdout_labels: str = ""
    holdout_predictions: str = ""
    store_attestation: bool = True
    allow_private_repository: bool = False
    labels_attestation_repo: str = ""
    labels_signer_workflow: str = ""
    labels_bundle: str = ""
    predictions_attestation_repo: str = ""
    predictions_signer_workflow: str = ""
    predictions_bundle: str = ""
    oidc_issuer: str = ""
    sigstore_trust_config: str = ""
    sigstore_trusted_root: str = ""
    fleet_organizations: str = ""
    fleet_list: str = ""
    fleet_include: str = ""
    fleet_advisories: str = ""
    fleet_shards: int = 0
    fleet_shard: int = 0
    fleet_since: str = ""

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> "Inputs":
        """An empty input is an absent one, since that is what a workflow passes for a blank field."""
        defaults = {each.name.replace("_", "-"): each.default for each in fields(cls)}
        given = {name: environment.get(f"INPUT_{name.upper()}", "").strip() or None for name in defaults}
        if (wanted := as_flag(given["history"])) is not None:
            given["history"] = Need.AUTO if wanted else Need.OFF
        record = Record(Data(_PLACE, given))
        try:
            values = {name.replace("-", "_"): _value(record, name, usual) for name, usual in defaults.items()}
            return cls(**values)
        except InputError as error:
            raise InputError(error.problem, place=_PLACE, remedy=error.remedy) from error

    def __post_init__(self) -> None:
        # The name goes into a marker and the name of a branch.
        if not re.fullmatch(r"[A-Za-z0-9]+([_-][A-Za-z0-9]+)*", self.name) or len(self.name) > 50:
            raise InputError(
                "`name` must be up to 50 letters, digits and hyphens", remedy="Write it like tmbot-api."
            )
        if self.pull_request and (self.ref or self.repository):
            problem = "`pull-request` cannot be used with `ref` or `repository`"
            raise InputError(problem, remedy="Give one or the other.")
        # Left empty, it would let an agent run without its skills, and be scored as if it had them.
        if re.search(r"(?<!\{)\{skill_dir\}", f"{self.triage_command} {self.generator_command}"):
            raise InputError("the action has no {skill_dir}", remedy="Write the folder's path in its place.")


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    """What no output may hold. Known before the inputs are read, as an error can quote one."""
    return [value.strip() for name, value in environment.items() if name.endswith(_SECRET_NAMES)]


def _value(record: Record, name: str, default: object) -> Any:
    if isinstance(default, StrEnum):
        return record.choice(name, type(default), default)
    if isinstance(default, bool):
        return record.flag(name, default)
    if isinstance(default, int):
        if (number := record.integer(name, default)) < 1 and name in record:
            raise record.wrong(name, "a whole number above 0")
        return number
    return record.text(name, str(default))
