"""Rules about the sidecar's top level: its schema, keys and fixed lists."""

from collections.abc import Iterator

from tmbot.base.errors import suggestion
from tmbot.model.rule import ALWAYS_ERROR, Problem, rule
from tmbot.model.vocabulary import Disposition
from tmbot.sidecar import vocabulary
from tmbot.sidecar.node import Node
from tmbot.sidecar.rules.fields import MAPPING, NAME, RECORDS, WORDS
from tmbot.sidecar.rules.pair import Pair, repeats

_SHAPES = {
    "project": NAME,
    **dict.fromkeys(vocabulary.MAPPING_KEYS, MAPPING),
    **dict.fromkeys(vocabulary.RECORD_LIST_KEYS, RECORDS),
    **dict.fromkeys(vocabulary.WORD_LIST_KEYS, WORDS),
}
_KEYS = (*vocabulary.REQUIRED_KEYS, *vocabulary.OPTIONAL_KEYS)


@rule(
    "SC.schema",
    ALWAYS_ERROR,
    summary=f"The sidecar's `schema` is `{vocabulary.SCHEMA}`.",
    why="Tools choose how to read a sidecar by its schema, and refuse or misread any other.",
    remedy=f"Write `schema: {vocabulary.SCHEMA}`.",
)
def schema(pair: Pair) -> Iterator[Problem]:
    field = pair.sidecar.node["schema"]
    if not field.is_absent and field.text != vocabulary.SCHEMA:
        yield Problem(field.place, f"The schema is `{field.text}`, not `{vocabulary.SCHEMA}`.")


@rule(
    "SC.required-keys",
    ALWAYS_ERROR,
    summary="The sidecar has every required top-level key.",
    why="A tool cannot tell a list that was forgotten from one that is empty.",
    remedy="Add the key. Write `[]` for a list with nothing in it.",
)
def required_keys(pair: Pair) -> Iterator[Problem]:
    root = pair.sidecar.node
    unstated = () if pair.model.status or pair.fields.all_owed else ("model_status",)
    missing = [key for key in vocabulary.REQUIRED_KEYS if root[key].is_absent and key not in unstated]
    if missing:
        keys = ", ".join(f"`{key}`" for key in missing)
        yield Problem(root[missing[0]].place, f"The sidecar lacks {keys}.")


@rule(
    "SC.top-level-shapes",
    ALWAYS_ERROR,
    summary="Each top-level key holds the right kind of value.",
    why="Records in the wrong shape are skipped, so triage would run without them.",
    remedy="Correct the value; the indentation is the usual cause.",
)
def top_level_shapes(pair: Pair) -> Iterator[Problem]:
    for key, shape in _SHAPES.items():
        field = pair.sidecar.node[key]
        if shape is RECORDS and field.is_list:
            for item in field.items():
                if not item.is_mapping:
                    yield Problem(item.place, f"An item of `{key}` is not a mapping.", f"{key} item")
        elif not field.is_absent:
            yield from pair.fields.value("the sidecar", field, shape)


@rule(
    "SC.no-unknown-keys",
    ALWAYS_ERROR,
    summary="Top-level keys are the schema's, or start with `x-`.",
    why="A misspelt key is ignored, and its default is used without a word.",
    remedy="Remove the key, or start its name with `x-`.",
)
def no_unknown_keys(pair: Pair) -> Iterator[Problem]:
    root = pair.sidecar.node
    for key in root.value:
        if key not in _KEYS and not key.startswith(vocabulary.EXTENSION_PREFIX):
            yield Problem(root[key].place, f"`{key}` is not a sidecar key.", remedy=suggestion(key, _KEYS))


@rule(
    "SC.dispositions",
    ALWAYS_ERROR,
    summary="`dispositions` lists exactly the ten.",
    why="The set is closed. An extra answer is a way to close a report that no claim licenses.",
    remedy="List the ten standard dispositions, and no other.",
)
def dispositions(pair: Pair) -> Iterator[Problem]:
    field = pair.sidecar.node["dispositions"]
    if not field.is_list:
        return
    for item in field.items():
        if item.text and not item.choice(Disposition):
            message = f"`{item.text}` is not a disposition."
            yield Problem(item.place, message, remedy=suggestion(item.text, Disposition))
    if missing := [f"`{one}`" for one in Disposition if one not in _listed(field)]:
        yield Problem(field.place, f"`dispositions` lacks {', '.join(missing)}.")


@rule(
    "SC.disposition-precedence",
    ALWAYS_ERROR,
    summary="`disposition_precedence` is the standard order.",
    why="The first disposition that fits wins, so another order gives other answers.",
    remedy=f"List them in this order: {', '.join(Disposition)}.",
)
def disposition_precedence(pair: Pair) -> Iterator[Problem]:
    field = pair.sidecar.node["disposition_precedence"]
    if not field.is_list or _listed(field) == list(Disposition):
        return
    for item, due in zip(field.items(), Disposition, strict=False):
        if item.choice(Disposition) is not due:
            yield Problem(item.place, f"The precedence has `{item.text}` where `{due}` belongs.", "order")
            return
    yield Problem(field.place, f"The precedence has {len(field.value)} entries, not ten.", "order")


@rule(
    "SC.unique-ids",
    ALWAYS_ERROR,
    summary="No id names two records, and no property is both claimed and disclaimed.",
    why="A reference to a repeated id is ambiguous, and a disclaimer outranks the property that it repeats.",
    remedy="Give each record an id of its own.",
)
def unique_ids(pair: Pair) -> Iterator[Problem]:
    sidecar = pair.sidecar
    yield from repeats(sidecar.components)
    yield from repeats((*sidecar.properties_claimed, *sidecar.properties_disclaimed))
    for entries in (sidecar.downstream_responsibilities, sidecar.known_misuses, sidecar.known_non_findings):
        yield from repeats(entries)
    for entry in (*sidecar.properties_claimed, *sidecar.properties_disclaimed):
        yield from pair.fields.of(entry, entry.node, id=NAME)


def _listed(field: Node) -> list[Disposition | None]:
    return [item.choice(Disposition) for item in field.items()]
