"""Writing YAML: a new value in a form that diffs well, and a changed one with the least edit of its text."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import yaml

from tmbot.base.data import parse_yaml
from tmbot.base.errors import InputError

_NEVER_WRAP = 1_000_000


class _Splice(NamedTuple):
    start: int
    end: int
    new: str


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        node = super().represent_mapping(tag, mapping, flow_style)
        for key, value in node.value:
            is_words = isinstance(value, yaml.SequenceNode) and all(one.id == "scalar" for one in value.value)
            if key.value.endswith("provenance") or (is_words and not key.value.startswith("disposition")):
                value.flow_style = True
        return node


_Dumper.add_multi_representer(float, lambda dumper, number: dumper.represent_str(str(number)))


def to_yaml(value: object, *, flow: bool = False) -> str:
    """One field to a line."""
    return yaml.dump(
        value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NEVER_WRAP, default_flow_style=flow
    )


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """The text with `wanted` as its value. Comments and layout stay, unless an alias is in the way."""
    try:
        root: Any = yaml.compose(text, yaml.SafeLoader)
        splices = _splices(text, root, parse_yaml(text, "").value, wanted)
        edited = text
        for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
            edited = edited[:start] + new + edited[end:]
        if parse_yaml(edited, "").value == wanted:
            return edited
    except (InputError, yaml.YAMLError):
        pass
    return to_yaml(wanted)


def _splices(text: str, node: yaml.Node, old: Any, new: Any) -> Iterator[_Splice]:
    if old == new:
        return
    if (
        isinstance(old, dict)
        and isinstance(new, dict)
        and new
        and (_is_block(node) or old.keys() == new.keys())
    ):
        yield from _in_mapping(text, node, old, new)
    elif isinstance(old, list) and isinstance(new, list) and new and _is_block(node):
        yield from _in_list(text, node, old, new)
    else:
        yield _Splice(node.start_mark.index, _end(text, node), to_yaml([new], flow=True).strip()[1:-1])


def _in_mapping(text: str, node: yaml.Node, old: Any, new: Any) -> Iterator[_Splice]:
    indent = node.value[0][0].start_mark.column
    for key, value in node.value:
        if key.value not in new:
            yield _Splice(key.start_mark.index - indent, _after_line(text, value), "")
        elif _is_block(node) and bool(old[key.value]) != bool(new[key.value]):  # to or from `[]`
            pair = _indented({key.value: new[key.value]}, indent).strip()
            yield _Splice(key.start_mark.index, _end(text, value), pair)
        else:
            yield from _splices(text, value, old[key.value], new[key.value])
    if added := {key: value for key, value in new.items() if key not in old}:
        yield _inserted(text, _after_line(text, node), _indented(added, indent))


def _in_list(text: str, node: yaml.Node, old: list[Any], new: list[Any]) -> Iterator[_Splice]:
    dashes = (text.rindex("-", 0, item.start_mark.index) for item in node.value)
    starts = [*(text.rfind("\n", 0, dash) + 1 for dash in dashes), _after_line(text, node)]
    indent = text.index("-", starts[0]) - starts[0]
    # A record is known by its first field, so that one which changes keeps its place and comments.
    old_keys, new_keys = [
        [repr(next(iter(one.items()), "") if isinstance(one, dict) else one) for one in side]
        for side in (old, new)
    ]
    matcher = SequenceMatcher(None, old_keys, new_keys, autojunk=False)
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind == "equal":
            for item, was, now in zip(
                node.value[first:last], old[first:last], new[new_first:new_last], strict=True
            ):
                yield from _splices(text, item, was, now)
            continue
        for index in range(first, last):
            yield _Splice(starts[index], _after_line(text, node.value[index]), "")
        if added := new[new_first:new_last]:
            yield _inserted(text, starts[first], _indented(added, indent))


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _end(text: str, node: yaml.Node) -> int:
    """The parser ends a block where the next thing starts, past any comments."""
    while _is_block(node):
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _after_line(text: str, node: yaml.Node) -> int:
    return text.find("\n", _end(text, node)) + 1 or len(text)


def _inserted(text: str, position: int, lines: str) -> _Splice:
    return _Splice(position, position, lines if text[:position].endswith("\n") else f"\n{lines}")


def _indented(value: object, indent: int) -> str:
    return "".join(" " * indent + line for line in to_yaml(value).splitlines(keepends=True))
