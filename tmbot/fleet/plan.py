"""Which shard takes which repository, and what all of them are asked to do."""

import heapq
import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cached_property

from tmbot.base.digest import fingerprint
from tmbot.base.errors import InputError
from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import COUNT, FLAG, SOME_TEXT, TEXT, list_of, one_of
from tmbot.base.text import counted
from tmbot.fleet.members import Member

VERSION = 1
MOST_SHARDS = 256  # GitHub's limit on the jobs of a matrix
USUAL_SHARD = 50  # repositories; with fewer, a job spends most of its time starting

_OVERHEAD_KILOBYTES = 10_000  # a guess at what any repository costs, in terms of cloning


class FleetHistory(StrEnum):
    OFF = "off"
    KEPT = "kept"  # the dataset that a repository has committed
    FETCHED = "fetched"  # and its published advisories, if they can be had
    REQUIRED = "required"  # the same, but it is an error if they cannot

    @property
    def fetches(self) -> bool:
        return self in (FleetHistory.FETCHED, FleetHistory.REQUIRED)


@dataclass(frozen=True)
class Settings:
    """They are part of the plan, so that no two shards can measure differently."""

    history: FleetHistory = FleetHistory.KEPT
    private: bool = False  # the token may be used for cloning
    advisories: str = ""  # a folder of histories, from the plan's own folder


class _MemberRecord(Record):
    name = required(SOME_TEXT, about="Unique in the fleet.")
    location = required(SOME_TEXT, about="A git URL, or the absolute path of a folder.")
    kilobytes = optional(COUNT, about="Its size, or 0 if that is not known.")


class _PlannedShard(Record):
    repositories = optional(list_of(nested(_MemberRecord)), about="Largest first.")


class _SettingsRecord(Record):
    history = required(
        one_of(FleetHistory), about="`required` is `fetched`, with a failed fetch as an error."
    )
    private = required(FLAG, about="Whether the token may be used for cloning.")
    advisories = optional(TEXT, about="A folder with a history for each repository, from the plan's folder.")


class PlanFile(Record):
    schema_version = FormatVersion(VERSION)
    shards = required(list_of(nested(_PlannedShard)), about="Numbered from 1.")
    settings = required(nested(_SettingsRecord), about="What every shard is asked to do.")


@dataclass(frozen=True)
class Plan:
    shards: tuple[tuple[Member, ...], ...]
    settings: Settings

    @property
    def numbers(self) -> range:
        return range(1, len(self.shards) + 1)

    @property
    def members(self) -> list[Member]:
        return [member for shard in self.shards for member in shard]

    @cached_property
    def id(self) -> str:
        return fingerprint(json.dumps(self.as_json()))

    def shard(self, number: int) -> tuple[Member, ...]:
        if number not in self.numbers:
            problem = f"there is no shard {number}: the plan has {counted(len(self.shards), 'shard')}"
            raise InputError(problem, remedy="Shards are numbered from 1.")
        return self.shards[number - 1]

    def matrix(self) -> dict[str, object]:
        """For `strategy.matrix`. It names no repository, since the names of jobs are shown widely."""
        return {"include": [{"shard": number} for number in self.numbers]}

    def as_json(self) -> dict[str, object]:
        return {
            "schema_version": VERSION,
            # A shard names its plan by a digest of this, so a setting that is not used must leave no trace.
            "settings": {name: value for name, value in asdict(self.settings).items() if value != ""},
            "shards": [{"repositories": [asdict(member) for member in shard]} for shard in self.shards],
        }

    @classmethod
    def read(cls, file: PlanFile) -> "Plan":
        shards = tuple(
            tuple(Member(each.name, each.location, each.kilobytes) for each in shard.repositories)
            for shard in file.shards
        )
        if not any(shards):
            raise file.wrong("shards", "a list of shards", "Make the plan with `tmbot fleet plan`.")
        return cls(shards, Settings(file.settings.history, file.settings.private, file.settings.advisories))


def make_plan(members: Iterable[Member], settings: Settings, shards: int | None = None) -> Plan:
    """Largest first, each into the shard that has the least so far. The order of `members` has no effect."""
    unique = _without_repeats(members)
    if not unique:
        raise InputError("there is no repository in this fleet", remedy="Check the folder, list or name.")
    if shards and shards > MOST_SHARDS:
        problem = f"a matrix holds at most {MOST_SHARDS} jobs, and {shards} shards were asked for"
        raise InputError(problem, remedy="Ask for fewer.")
    count = min(shards or math.ceil(len(unique) / USUAL_SHARD), len(unique), MOST_SHARDS)
    filled: list[list[Member]] = [[] for _ in range(count)]
    loads = [(0, index) for index in range(count)]
    for member in sorted(unique, key=lambda member: -member.kilobytes):
        load, index = loads[0]
        filled[index].append(member)
        heapq.heapreplace(loads, (load + _OVERHEAD_KILOBYTES + member.kilobytes, index))
    return Plan(tuple(map(tuple, filled)), settings)


def _without_repeats(members: Iterable[Member]) -> list[Member]:
    """Hosts ignore the case of a name, and a file system may not."""
    by_name: dict[str, Member] = {}
    for member in sorted(members):
        by_name.setdefault(member.name if member.local_path else member.name.casefold(), member)
    return list(by_name.values())
