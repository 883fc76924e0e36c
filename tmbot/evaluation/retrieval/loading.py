"""Reading rows from YAML, JSON Lines or a folder."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path, PurePosixPath

from tmbot.base import limits
from tmbot.base.data import parse_json_values, parse_yaml_documents
from tmbot.base.errors import InputError
from tmbot.base.files import read_text
from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import (
    ANYTHING,
    FLAG,
    INTEGER,
    SHARE,
    SOME_TEXT,
    TEXT,
    Schema,
    Shape,
    T,
    list_of,
    mapping_of,
    matching,
)
from tmbot.base.tree import Tree
from tmbot.config import EVALS_FOLDER, Config, ModelEntry
from tmbot.evaluation.retrieval.rows import WILDCARD, EvalRow, Expected, matches_any, policy_name

VERSION = 1

_YAML = (".yaml", ".yml")
_JSON = (".jsonl", ".ndjson", ".json")
_ID = SOME_TEXT.described("text", type=["string", "integer"])
_PATTERN = matching(r"[^*]+(::\*)?", "a fingerprint", f"The only wildcard is a trailing `{WILDCARD}`.")
_PATTERNS: Shape[tuple[str, ...]] = list_of(_PATTERN, lone=True).then(
    lambda patterns: tuple(dict.fromkeys(patterns)), ()
)
_SHARE = SHARE.then(lambda share: Fraction(str(share)), Fraction())  # exact, so that 2 of 5 meets 0.4


def _or_empty(shape: Shape[T]) -> Shape[T]:
    """In YAML, a key with nothing after it."""
    return Shape(shape.expected, shape.schema, optional(shape).read, shape.empty)


class _ExpectedRecord(Record, closed=True):
    """Its attributes are those of `Expected`."""

    top_n = optional(
        INTEGER.where(lambda count: count > 0, "1 or more", minimum=1), None, about="5 by default."
    )
    required = optional(_PATTERNS, None, key="required_fingerprints")
    forbidden = optional(_PATTERNS, None, key="forbidden_fingerprints")
    acceptable = optional(_PATTERNS, None, key="acceptable_fingerprints")
    recall_min = optional(_SHARE, None, about="1 by default.")
    noise_max = optional(_SHARE, None, about="1 by default.")
    flag_solved = optional(FLAG, None, key="flag_solved_expected")

    def laid_over(self, common: Expected) -> Expected:
        stated = {name: getattr(self, name) for name in self.declared}
        return replace(common, **{name: value for name, value in stated.items() if value is not None})


class _InputState(Record):
    observation = required(SOME_TEXT)
    tenant = optional(TEXT, about="Who is asking.")


class _RowRecord(Record, closed=True):
    schema_version = FormatVersion(VERSION)
    id = required(_ID)
    input_state = required(nested(_InputState), about="Sent to the retriever whole, with any further keys.")
    expected = optional(nested(_ExpectedRecord), None)
    expected_by_policy = optional(
        mapping_of(_or_empty(nested(_ExpectedRecord))),
        about="For each version, the keys that differ from `expected`.",
    )
    policy_version = optional(TEXT)
    private_fingerprints = optional(
        mapping_of(_or_empty(_PATTERNS)), about="For each tenant, what no other may see."
    )
    notes = optional(ANYTHING)


def rows_schema() -> Schema:
    return {
        "description": "One row, or a list. The shape is AgentMinds' ARP eval set v0 (CC-BY-4.0), extended.",
        "if": {"type": "array"},
        "then": {"items": {"$ref": "#/$defs/row"}},
        "else": {"$ref": "#/$defs/row"},
        "$defs": {"row": _RowRecord.schema()},
    }


def load_rows(tree: Tree, config: Config, entry: ModelEntry) -> list[EvalRow]:
    """The rows that a repository keeps for one of its models.

    A row pins one model's claims, so the usual folder serves only the first model that uses it, and a
    folder serves none of the rows that another model keeps within it.
    """
    first = next((each for each in config.models if each.evals == EVALS_FOLDER), entry)
    if entry.evals == EVALS_FOLDER and entry.path != first.path:
        return []
    own = _row_files(tree, entry.evals)
    others = (_row_files(tree, each.evals) for each in config.models if _is_within(each.evals, entry.evals))
    rows = _parse((name, tree.read_text(name, limits.DATA_BYTES)) for name in sorted(own.difference(*others)))
    if not rows and entry.evals != EVALS_FOLDER:
        raise InputError("there are no rows here", place=entry.evals, remedy="Check `evals` in the settings.")
    return rows


def load_local_rows(path: Path) -> list[EvalRow]:
    files = sorted(each for each in path.rglob("*") if _holds_rows(each.name)) if path.is_dir() else [path]
    if rows := _parse((str(file), read_text(file)) for file in files):
        return rows
    raise InputError("there are no rows here", place=str(path), remedy="Write them as YAML or JSON Lines.")


def records_of(text: str, path: str) -> Iterator[Record]:
    """The name says which format it is, or else the first character does, as for a pipe."""
    name = path.lower()
    is_json = name.endswith(_JSON) or (not name.endswith(_YAML) and text.lstrip().startswith("{"))
    parse = parse_json_values if is_json else parse_yaml_documents
    for data in parse(text, path):
        if data.value is not None:
            yield from Record.each_in(data)


def _row_files(tree: Tree, path: str) -> set[str]:
    is_file = tree.is_file(path)
    return {posixpath.normpath(path)} if is_file else set(filter(_holds_rows, tree.files_under(path)))


def _is_within(path: str, folder: str) -> bool:
    return PurePosixPath(folder) in PurePosixPath(path).parents


def _holds_rows(path: str) -> bool:
    return path.lower().endswith(_YAML + _JSON)


def _parse(files: Iterable[tuple[str, str]]) -> list[EvalRow]:
    rows: dict[tuple[str, str], EvalRow] = {}
    for path, text in files:
        for row in (row for record in records_of(text, path) for row in _versions(_RowRecord(record.whole))):
            if (first := rows.setdefault((row.id, row.policy), row)) is not row:
                problem = f"the row `{row.name}` is also at {first.place}"
                raise InputError(problem, place=row.place, remedy="Give each row its own id.")
    return list(rows.values())


def _versions(record: _RowRecord) -> Iterator[EvalRow]:
    state, own = record.input_state, policy_name(record.policy_version)
    expectations = _expectations(record, own)
    for policy, expected in expectations.items():
        row = EvalRow(
            record.id,
            record.place(),
            state.fields,
            state.observation,
            expected,
            policy,
            is_default=policy == own or own not in expectations,
            tenant=state.tenant,
            private=record.private_fingerprints,
        )
        _refuse_senseless(row)
        yield row


def _expectations(record: _RowRecord, own: str) -> dict[str, Expected]:
    """Each version's block is laid over `expected`."""
    common, by_policy = (
        (record.expected.laid_over(Expected()) if record.expected else Expected()),
        record.expected_by_policy,
    )
    found = {own: common} if record.expected and (own or not by_policy) else {}
    found |= {policy_name(version): block.laid_over(common) for version, block in by_policy.items()}
    if not found:
        raise InputError("`expected` is missing", place=record.place(), remedy="Say what must be found.")
    return found


def _refuse_senseless(row: EvalRow) -> None:
    """A row that no answer can pass, or that none can fail."""
    expected = row.expected
    banned = (*expected.forbidden, *row.foreign_patterns)
    can_fail = (
        banned
        or row.tenant
        or (expected.required and expected.recall_min)
        or expected.noise_max < 1
        or expected.flag_solved is not None
    )
    if both := next((pattern for pattern in expected.required if matches_any(banned, pattern)), None):
        problem, remedy = f"both requires and forbids `{both}`", "Take it off one list."
    elif expected.top_n < expected.recall_min * len(expected.required):
        problem, remedy = f"cannot reach its `recall_min` in {expected.top_n} results", "Raise `top_n`."
    elif not can_fail:
        problem, remedy = "would pass whatever is retrieved", "Require or forbid a fingerprint."
    else:
        return
    raise InputError(f"the row `{row.name}` {problem}", place=row.place, remedy=remedy)
