"""From the bytes of a file to its records, whatever they were written in."""

import codecs
import json
import re
import tomllib
from collections.abc import Collection, Iterator
from enum import Enum, auto

from tmbot.base.data import Data, parse_json_values, parse_yaml_documents
from tmbot.base.errors import InputError
from tmbot.base.paths import suffix_of
from tmbot.base.place import Place
from tmbot.base.shapes import Value
from tmbot.base.spreadsheet import read_sheet
from tmbot.base.text import decode, decode_source, encoding_of, fold
from tmbot.history.flat import TEXT_NAMES
from tmbot.history.mail import html_as_text, is_mail, is_mbox

_FRONT_MATTER = re.compile(r"\s*```toml *\n(.*?^ *\[advisory\].*?)^``` *$(.*)", re.DOTALL | re.MULTILINE)
_DOCUMENT_MARKS = (b"%PDF-", b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")
_WRAPPERS = ("vulns", "data", "reports")
_HEAD_BYTES = 1 << 16


class Syntax(Enum):
    JSON = auto()
    JSON_LINES = auto()
    YAML = auto()
    SHEET = auto()
    MAIL = auto()
    MBOX = auto()
    RUSTSEC = auto()
    TEXT = auto()
    HTML = auto()


_SUFFIXES = {
    Syntax.JSON: "json",
    Syntax.JSON_LINES: "jsonl ndjson",
    Syntax.YAML: "yaml yml",
    Syntax.SHEET: "csv tsv xlsx xls ods",
    Syntax.MAIL: "eml",
    Syntax.MBOX: "mbox mbx",
    Syntax.TEXT: "txt text md markdown rst",
    Syntax.HTML: "html htm",
}
_BY_SUFFIX = {suffix: syntax for syntax, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
READ_FORMATS = "mail, mbox, a spreadsheet, JSON, YAML, Markdown or text"

Parsed = Value | InputError  # a record, or why one of a file's records cannot be read


def holds_data(path: str) -> bool:
    return _BY_SUFFIX.get(suffix_of(path)) not in (None, Syntax.TEXT, Syntax.HTML)


def syntax_of(content: bytes, path: str, *, was_named: bool) -> Syntax | None:
    """By its suffix, and failing that by how it starts. A file that was asked for is at least text."""
    if holds_data(path) and not is_mbox(content):
        return _BY_SUFFIX[suffix_of(path)]
    if content.startswith(_DOCUMENT_MARKS):
        return None
    head = as_mail_bytes(content[:_HEAD_BYTES])
    if is_mbox(head) or is_mail(head):
        return Syntax.MBOX if is_mbox(head) else Syntax.MAIL
    if _FRONT_MATTER.match(head.decode(errors="replace").replace("\r", "")):
        return Syntax.RUSTSEC
    if was_named and (syntax := _json_syntax(content)):
        return syntax
    return _BY_SUFFIX.get(suffix_of(path), Syntax.TEXT if was_named or not suffix_of(path) else None)


def as_mail_bytes(content: bytes) -> bytes:
    """A mail states its own charsets, so only what an editor or a shell added on saving is undone."""
    if (codec := encoding_of(content)).startswith(("utf-16", "utf-32")):
        content = content.decode(codec, errors="replace").encode()
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\r" if b"\n" in content else b"\n")


def parse(content: bytes, path: str, syntax: Syntax) -> list[Parsed]:
    """Any syntax but mail, which is read together with the rest of its thread."""
    if syntax is Syntax.SHEET:
        return list(_rows(content, path))
    if syntax is Syntax.JSON_LINES:
        return _json_lines(content, path)
    text = decode(content, path)
    if syntax in (Syntax.JSON, Syntax.YAML):
        documents = (parse_json_values if syntax is Syntax.JSON else parse_yaml_documents)(text, path)
        return [value for data in documents for value in records_of(data)]
    if syntax is Syntax.RUSTSEC and (found := _FRONT_MATTER.match(text)):
        return [record_at(Place(path), _rustsec_as_osv(found[1], found[2], path))]
    title, body = _title_and_body(html_as_text(text) if syntax is Syntax.HTML else text)
    return [record_at(Place(path), {"title": title, "body": body})]


def records_of(data: Data) -> Iterator[Value]:
    """One record, a list of them, or a reply of OSV's or HackerOne's API."""
    whole = Value.of(data)
    for value in whole.items() if isinstance(whole.raw, list) else [whole]:
        fields = value.raw if isinstance(value.raw, dict) else {}
        key = next((key for key in _WRAPPERS if isinstance(fields.get(key), list | dict)), None)
        if key and not _has_text_column([fold(name) for name in fields]):
            inner = value.child(key, fields[key])
            yield from map(_flattened, inner.items() if isinstance(inner.raw, list) else [inner])
        else:
            yield _flattened(value)


def record_at(place: Place, fields: object) -> Value:
    return Value.of(Data(place.path, fields, lambda: {(): place.line}))


def _json_syntax(content: bytes) -> Syntax | None:
    """None for a text that only opens with a payload."""
    text = decode_source(content).strip()
    try:
        first, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return None
    rest = text[end:].lstrip()
    if not isinstance(first, dict | list) or rest[:1] not in ("", "{"):
        return None
    return Syntax.JSON_LINES if rest else Syntax.JSON


def _flattened(value: Value) -> Value:
    match value.raw:
        case {"id": report_id, "attributes": dict(attributes)}:
            return Value(value.data, (*value.keys, "attributes"), attributes | {"id": report_id})
    return value


def _json_lines(content: bytes, path: str) -> list[Parsed]:
    """If the whole does not parse, each line that does is still a record."""
    try:
        return parse(content, path, Syntax.JSON)
    except InputError:
        lines = as_mail_bytes(content).splitlines()
        if not any(line.startswith(b"{") and line.rstrip().endswith(b"}") for line in lines):
            raise
    parsed: list[Parsed] = []
    for number, line in enumerate(lines, 1):
        place = Place(path, number)
        try:
            for data in parse_json_values(decode(line, path), path):
                parsed += records_of(record_at(place, data.value).data)
        except InputError as error:
            parsed.append(InputError(error.problem, place=place, remedy=error.remedy))
    return parsed


def _has_text_column(names: Collection[str]) -> bool:
    return not TEXT_NAMES.isdisjoint(names)


def _rows(content: bytes, path: str) -> Iterator[Parsed]:
    def is_header(names: Collection[str]) -> bool:
        return _has_text_column(names) and (sum(map(bool, names)) > 1 or list(names) != ["report"])

    for row in read_sheet(content, path, is_header, "`title` or `body`, or a usual name for one"):
        if row.overflow:
            remedy = "Put quotes around a cell that holds the separator."
            yield InputError("this row has more cells than there are columns", place=row.place, remedy=remedy)
        else:
            cells: dict[str, object] = {name: cell or None for name, cell in row.cells.items()}
            aliases = re.findall(r"[^\s,;]+", row.cells.get("aliases", ""))
            yield record_at(row.place, cells | {"aliases": aliases})


def _title_and_body(text: str) -> tuple[str, str]:
    title, _, body = text.strip().partition("\n")
    return title.removeprefix("# "), body


def _rustsec_as_osv(front_matter: str, text: str, path: str) -> dict[str, object]:
    try:
        advisory = tomllib.loads(front_matter)["advisory"]
    except (tomllib.TOMLDecodeError, KeyError) as error:
        remedy = "Correct the block at the top of the file."
        raise InputError(f"not valid TOML: {error}", place=path, remedy=remedy) from error
    title, body = _title_and_body(text)
    return {
        "id": advisory.get("id", ""),
        "summary": title,
        "details": body,
        "aliases": advisory.get("aliases"),
        "published": str(advisory.get("date", "")),
        "withdrawn": str(advisory.get("withdrawn", "")),
        "affected": [{"database_specific": {"informational": advisory.get("informational")}}],
    }
