"""Retrievers that are not tmbot's: a command, an HTTP endpoint, or a file of what one answered."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tmbot.base.commands import CommandTemplate, run_command
from tmbot.base.data import Data, parse_json
from tmbot.base.errors import InputError, StageError
from tmbot.base.files import read_text, write_file
from tmbot.base.records import Record
from tmbot.base.retry import TransientError
from tmbot.evaluation.retrieval.loading import VERSION, records_of
from tmbot.evaluation.retrieval.rows import EvalRow, Hit, Retrieved, policy_name

if TYPE_CHECKING:
    from tmbot.base.http import JsonClient

PLACEHOLDERS = ("input", "id", "top_n", "policy_version")


@dataclass(frozen=True)
class CommandRetriever:
    """The request is on its standard input, and in the file `{input}`."""

    template: CommandTemplate
    environment: Mapping[str, str]
    timeout: float

    name = "command"

    def retrieve(self, row: EvalRow) -> Retrieved:
        request = json.dumps(row.request()) + "\n"
        with TemporaryDirectory(prefix="tmbot-") as scratch:
            file = Path(scratch, "request.json")
            write_file(file, request)
            arguments = self.template.fill(
                input=file, id=row.id, top_n=row.expected.top_n, policy_version=row.policy
            )
            output = run_command(arguments, timeout=self.timeout, environment=self.environment, stdin=request)
        return _reply(parse_json(output, "the command's output"))


@dataclass
class EndpointRetriever:
    url: str
    client: "JsonClient"
    outage: TransientError | None = None

    name = "endpoint"

    def retrieve(self, row: EvalRow) -> Retrieved:
        """Once the retries are spent on one row, the others do not wait for them again."""
        if self.outage:
            raise StageError(f"not asked, since {self.outage.problem}")
        try:
            return _reply(Data("the endpoint's reply", self.client.post(self.url, row.request())))
        except TransientError as error:
            self.outage = error
            raise


@dataclass(frozen=True)
class RecordedRetriever:
    answers: Mapping[tuple[str, str], Retrieved]  # by id and policy; an empty policy stands for any

    name = "recorded results"

    @classmethod
    def load(cls, path: Path) -> "RecordedRetriever":
        answers: dict[tuple[str, str], Retrieved] = {}
        for record in records_of(read_text(path), str(path)):
            record.require_version("schema_version", VERSION)
            key = record.text("id"), policy_name(record.text("policy_version", ""))
            if key in answers:
                raise InputError(f"`{key[0]}` is answered twice", place=record.place(), remedy="Keep one.")
            answers[key] = _answer(record)
        return cls(answers)

    def retrieve(self, row: EvalRow) -> Retrieved:
        if answer := self.answers.get((row.id, row.policy)) or self.answers.get((row.id, "")):
            return answer
        raise StageError("no result is recorded for it")


def _reply(data: Data) -> Retrieved:
    """A bare list stands for its `results`."""
    is_bare = isinstance(data.value, list)
    return _answer(Record(Data(data.path, {"results": data.value}) if is_bare else data))


def _answer(record: Record) -> Retrieved:
    if not record.is_list("results"):
        raise record.wrong("results", "a list of fingerprints", "Write `[]` where nothing was found.")
    results = record.records("results", shorthand="fingerprint")
    flags = [each.flag("flag_solved") for each in (record, *results) if "flag_solved" in each]
    hits = tuple(Hit(result.text("fingerprint"), result.text("tenant", "")) for result in results)
    return Retrieved(hits, any(flags) if flags else None)
