"""Rules about the file as a whole: that it can be read, and its schema, keys and fixed lists."""

from collections.abc import Iterator

from tmbot.base.errors import suggestion
from tmbot.base.finding import Severity
from tmbot.base.place import Place
from tmbot.base.shapes import Value, as_choice
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_NOTE, Problem, rule
from tmbot.model.threat_model import Companion
from tmbot.model.vocabulary import Dialect, Disposition
from tmbot.sidecar.fields import text_of
from tmbot.sidecar.file import REQUIRED_KEYS, Sidecar
from tmbot.sidecar.links import Links
from tmbot.sidecar.rules.fields import field_rule, repeats, table_rule
from tmbot.sidecar.vocabulary import EXTENSION_PREFIX, SCHEMA


@rule(
    "SC.readable",
    ALWAYS_ERROR,
    summary="The sidecar is valid YAML, and a mapping.",
    why="No tool can use a sidecar that does not parse, and a repeated key reads differently in each.",
    remedy="Mend the YAML, or derive the sidecar again with `tmbot model sidecar --force`.",
)
def readable(file: Companion) -> Iterator[Problem]:
    if error := file.error:
        place = error.place if isinstance(error.place, Place) else Place(file.path)
        message = f"The sidecar cannot be read: {error.problem.rstrip('.')}."
        yield Problem(place, message, "unreadable", error.remedy)
    elif file.data and file.data.value is None:
        yield Problem(Place(file.path), "The sidecar is empty.")
    elif file.data and not isinstance(file.data.value, dict):
        found = "a list" if isinstance(file.data.value, list) else "a single value"
        yield Problem(file.data.place(), f"The sidecar is {found}, where keys and values were expected.")


@rule(
    "SC.home-made",
    ALWAYS_NOTE | {Dialect.SPEC: Severity.WARNING},
    summary=f"The sidecar follows `{SCHEMA}`.",
    why="A sidecar in a schema of its own cannot be checked, so it can drift from the prose unseen.",
    remedy="Keep it if a tool of yours reads it. `tmbot model sidecar --out FILE` derives a standard one.",
)
def home_made(file: Companion) -> Iterator[Problem]:
    if file.data and isinstance(file.data.value, dict):
        message = f"The sidecar has a schema of its own, not `{SCHEMA}`. tmbot works from the prose alone."
        yield Problem(file.data.place("schema"), message)


@rule(
    "SC.schema",
    ALWAYS_ERROR,
    summary=f"The sidecar's `schema` is `{SCHEMA}`.",
    why="Tools choose how to read a sidecar by its schema, and refuse or misread any other.",
    remedy=f"Write `schema: {SCHEMA}`.",
)
def schema(links: Links) -> Iterator[Problem]:
    if "schema" in links.sidecar and (written := text_of(links.sidecar.format)) != SCHEMA:
        yield Problem(links.sidecar.place("schema"), f"The schema is `{written}`, not `{SCHEMA}`.")


@rule(
    "SC.required-keys",
    ALWAYS_ERROR,
    summary="The sidecar has every required top-level key.",
    why="A tool cannot tell a list that was forgotten from one that is empty.",
    remedy="Add the key. Write `[]` for a list with nothing in it.",
)
def required_keys(links: Links) -> Iterator[Problem]:
    unstated = () if links.model.status or links.model.dialect is Dialect.SPEC else ("model_status",)
    if missing := [key for key in REQUIRED_KEYS if key not in links.sidecar and key not in unstated]:
        keys = ", ".join(f"`{key}`" for key in missing)
        yield Problem(links.sidecar.place(missing[0]), f"The sidecar lacks {keys}.")


top_level_shapes = table_rule(
    "SC.top-level-shapes",
    summary="Each top-level key holds the right kind of value.",
    why="Records in the wrong shape are skipped, so triage would run without them.",
    remedy="Correct the value; the indentation is the usual cause.",
)


@rule(
    "SC.no-unknown-keys",
    ALWAYS_ERROR,
    summary="Top-level keys are the schema's, or start with `x-`.",
    why="A misspelt key is ignored, and its default is used without a word.",
    remedy="Remove the key, or start its name with `x-`.",
)
def no_unknown_keys(links: Links) -> Iterator[Problem]:
    known = [field.key for field in Sidecar.table.values()]
    for key in links.sidecar.fields:
        if key not in known and not key.startswith(EXTENSION_PREFIX):
            yield Problem(
                links.sidecar.place(key), f"`{key}` is not a sidecar key.", remedy=suggestion(key, known)
            )


@rule(
    "SC.dispositions",
    ALWAYS_ERROR,
    summary="`dispositions` lists exactly the ten.",
    why="The set is closed. An extra answer is a way to close a report that no claim licenses.",
    remedy="List the ten standard dispositions, and no other.",
)
def dispositions(links: Links) -> Iterator[Problem]:
    if not links.sidecar.is_list("dispositions"):
        return
    field = links.sidecar.at("dispositions")
    for item in field.items():
        if (text := text_of(item.raw)) and not _disposition(item):
            yield Problem(item.place, f"`{text}` is not a disposition.", remedy=suggestion(text, Disposition))
    if missing := [f"`{one}`" for one in Disposition if one not in map(_disposition, field.items())]:
        yield Problem(field.place, f"`dispositions` lacks {', '.join(missing)}.")


@rule(
    "SC.disposition-precedence",
    ALWAYS_ERROR,
    summary="`disposition_precedence` is the standard order.",
    why="The first disposition that fits wins, so another order gives other answers.",
    remedy=f"List them in this order: {', '.join(Disposition)}.",
)
def disposition_precedence(links: Links) -> Iterator[Problem]:
    field = links.sidecar.at("disposition_precedence")
    for item, due in zip(field.items(), Disposition, strict=False):
        if _disposition(item) is not due:
            yield Problem(
                item.place, f"The precedence has `{text_of(item.raw)}` where `{due}` belongs.", "order"
            )
            return
    if isinstance(field.raw, list) and len(field.raw) != len(Disposition):
        yield Problem(field.place, f"The precedence has {len(field.raw)} entries, not ten.", "order")


@field_rule(
    "SC.unique-ids",
    summary="No id names two records, and no property is both claimed and disclaimed.",
    why="A reference to a repeated id is ambiguous, and a disclaimer outranks the property that it repeats.",
    remedy="Give each record an id of its own.",
)
def unique_ids(links: Links) -> Iterator[Problem]:
    sidecar = links.sidecar
    yield from repeats(sidecar.components)
    yield from repeats((*sidecar.properties_claimed, *sidecar.properties_disclaimed))
    for entries in (sidecar.downstream_responsibilities, sidecar.known_misuses, sidecar.known_non_findings):
        yield from repeats(entries)


def _disposition(item: Value) -> Disposition | None:
    return as_choice(text_of(item.raw), Disposition)
