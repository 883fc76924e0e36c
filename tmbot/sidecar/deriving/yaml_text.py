"""A sidecar as YAML that diffs well: one field to a line."""

from collections.abc import Mapping
from typing import Any

import yaml

_BANNER = "# Derived from the prose by `tmbot model sidecar`. The prose wins every disagreement.\n"
_NEVER_WRAP = 1_000_000


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        node = super().represent_mapping(tag, mapping, flow_style=False)
        for key, value in node.value:
            is_top_list = key.value.startswith("disposition")
            if key.value.endswith("provenance") or (_is_list_of_words(value) and not is_top_list):
                value.flow_style = True
        return node


def to_yaml(sidecar: Mapping[str, object]) -> str:
    parts = (
        yaml.dump({key: value}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NEVER_WRAP)
        for key, value in sidecar.items()
    )
    return _BANNER + "".join("\n" + part if part.count("\n") > 1 else part for part in parts)


def _is_list_of_words(node: yaml.Node) -> bool:
    return isinstance(node, yaml.SequenceNode) and all(
        isinstance(item, yaml.ScalarNode) for item in node.value
    )
