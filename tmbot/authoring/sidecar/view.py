"""What `tmbot model sidecar` wrote, and what the prose left unsaid."""

from collections import defaultdict

from tmbot.authoring.sidecar import Derivation, Omission
from tmbot.base.text import counted
from tmbot.model.threat_model import ThreatModel
from tmbot.views.shapes import (
    model_json,
    place_json,
)

_MOST_LINES = 6


def derivation_json(derivation: Derivation, model: ThreatModel, written: str) -> dict[str, object]:
    omissions = [
        {
            **place_json(one.place),
            "key": one.key,
            "name": one.name,
            "fields": one.fields,
        }
        for one in derivation.omissions
    ]
    return {
        "schema_version": 1,
        "model": model_json(model),
        "path": written,
        "records": derivation.records,
        "omissions": omissions,
    }


def derivation_text(derivation: Derivation, model: ThreatModel, written: str) -> str:
    lines = [f"Wrote {written}: {counted(derivation.records, 'record')} from {model.path}."]
    if derivation.omissions:
        lines += ["", "These were not found in the prose, and are left out:"]
        lines += _by_list(derivation.omissions)
        lines += ["", "State them in the prose and derive again with --force, or add them to the sidecar."]
    return "\n".join(lines)


def _by_list(omissions: tuple[Omission, ...]) -> list[str]:
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for omission in omissions:
        for field in omission.fields:
            places[omission.key][field].append(omission.place.line)
    width = max(len(field) for fields in places.values() for field in fields)
    lines = []
    for key, fields in places.items():
        lines += [f"  {key}", *(f"    {field:{width}}  {_lines(at)}" for field, at in fields.items())]
    return lines


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _MOST_LINES} more" if len(numbers) > _MOST_LINES else ""
    noun = "lines" if len(numbers) > 1 else "line"
    return f"{noun} {', '.join(map(str, numbers[:_MOST_LINES]))}{more}"
